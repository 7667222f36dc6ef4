#include "truekeel/files/io.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "truekeel/core/error.hpp"

namespace truekeel::files {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

std::string read_file(const Path& path, std::size_t limit) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError(path.string() + ": cannot be read: " + error.message());
  if (size > limit) {
    throw InputError(path.string() + ": holds " + std::to_string(size) +
                     " bytes; the limit for this kind of file is " + std::to_string(limit));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<long>(size))) {
    throw InputError(path.string() + ": cannot be read: " + last_error());
  }
  return bytes;
}

WholeFile::WholeFile(Path path) : path_(std::move(path)) {
  std::error_code error;
  // Renaming over a folder fails late, and over a device would replace it.
  if (exists(path_, error) && !is_regular_file(path_, error)) {
    throw InputError(path_.string() + ": is not a regular file, so it cannot be written");
  }
  if (is_symlink(path_, error)) path_ = weakly_canonical(path_);
  if (path_.has_parent_path()) create_directories(path_.parent_path(), error);
  static std::atomic<int> drafts = 0;
  draft_ = path_.parent_path() / ("." + path_.filename().string() + "." + std::to_string(getpid()) +
                                  "." + std::to_string(drafts++) + ".part");
  file_ = std::fopen(draft_.c_str(), "wb");
  if (file_ == nullptr) throw InputError(path_.string() + ": cannot be written: " + last_error());
  if (exists(path_, error)) permissions(draft_, status(path_, error).permissions(), error);
}

WholeFile::~WholeFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::remove(draft_.c_str());
}

void WholeFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void WholeFile::commit() {
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0) fail();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
}

void WholeFile::fail() const {
  throw std::runtime_error(path_.string() + ": cannot be written: " + last_error());
}

void write_file(const Path& path, std::string_view bytes) {
  WholeFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace truekeel::files
