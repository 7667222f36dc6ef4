#include "truekeel/study/result_store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "truekeel/core/error.hpp"
#include "truekeel/core/version.hpp"
#include "truekeel/files/json.hpp"

namespace truekeel::study {
namespace {

constexpr int format = 1;

}  // namespace

ResultStore::ResultStore(files::Path path, const Value& plan, const Value& settings,
                         const std::string& checksum, std::size_t runs)
    : path_(std::move(path)), offsets_(runs) {
  if (!exists(path_)) {
    const Value header = Value::table({{"format", format},
                                       {"version", version},
                                       {"plan", plan},
                                       {"settings", settings},
                                       {"checksum", checksum}});
    files::write_file(path_, files::json_text(header) + "\n");
  }
  descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), path_);
  try {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw InputError(path_.string() + ": another campaign is writing to it");
    }
    index(plan, checksum);
    resize_file(path_, size_);
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

ResultStore::~ResultStore() {
  fsync(descriptor_);
  close(descriptor_);
}

void ResultStore::index(const Value& plan, const std::string& checksum) {
  reader_.open(path_);
  std::string line;
  std::getline(reader_, line);
  const Value header = files::parse_json(line, path_.string() + ":1");
  if (header.at("format").as_integer() > format) header.refuse("was written by a newer truekeel");
  // Keys that a later version adds to plans do not make an old store another campaign's.
  const Value& stored = header.at("plan");
  for (const std::string& key : stored.keys()) {
    const Value* now = plan.find(key);
    if (now == nullptr || *now != stored.at(key)) {
      header.refuse("holds a campaign with another '" + key + "'; choose another --out");
    }
  }
  // Another version spells out other settings, so its checksum says nothing.
  const Value* made_from = header.find("checksum");
  if (made_from != nullptr && header.at("version") == Value(version) &&
      made_from->as_text() != checksum) {
    header.refuse(
        "the scenario, or a file that the campaign names, has changed since these results; choose "
        "another --out");
  }
  settings_ = header.at("settings");
  size_ = line.size() + 1;
  for (int number = 2; std::getline(reader_, line) && !reader_.eof(); ++number) {
    const Value record = files::parse_json(line, path_.string() + ":" + std::to_string(number));
    const auto run = static_cast<std::size_t>(record.at("run").as_integer());
    if (run >= offsets_.size()) record.refuse("the campaign has no such run");
    offsets_[run] = size_;
    size_ += line.size() + 1;
  }
}

Outcome ResultStore::read(std::size_t run) {
  std::string line;
  reader_.clear();
  std::getline(reader_.seekg(static_cast<std::streamoff>(offsets_[run])), line);
  return outcome_from(files::parse_json(line, path_));
}

void ResultStore::add(std::size_t run, const Outcome& outcome) {
  Value record = outcome_value(outcome);
  record["run"] = run;
  const std::string line = files::json_text(record) + "\n";
  for (std::size_t written = 0; written < line.size();) {
    const ssize_t count = write(descriptor_, line.data() + written, line.size() - written);
    if (count < 0) {
      const int cause = errno;
      resize_file(path_, size_);
      throw std::system_error(cause, std::generic_category(), path_);
    }
    written += count;
  }
  offsets_[run] = size_;
  size_ += line.size();
}

}  // namespace truekeel::study
