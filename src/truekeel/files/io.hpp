#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace truekeel::files {

using Path = std::filesystem::path;

/// Throws InputError, naming the file, if it cannot be read or holds more than `limit` bytes.
std::string read_file(const Path& path, std::size_t limit = std::size_t{256} << 20);

/// A file that appears whole on `commit()` or not at all. Until then an earlier file of that name
/// stays as it is. Missing folders are made.
class WholeFile {
 public:
  explicit WholeFile(Path path);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  Path path_;
  Path draft_;
  std::FILE* file_ = nullptr;
};

void write_file(const Path& path, std::string_view bytes);

}  // namespace truekeel::files
