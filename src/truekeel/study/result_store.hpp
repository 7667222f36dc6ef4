#pragma once

#include <cstddef>
#include <fstream>
#include <vector>

#include "truekeel/files/io.hpp"
#include "truekeel/study/batch.hpp"

namespace truekeel::study {

/// Outcomes on disk as they finish, in JSON lines: a header, then one line for each run. A last
/// line that a kill cut short is dropped. Memory holds eight bytes a run.
class ResultStore {
 public:
  /// Makes the file if it is absent. Throws InputError if another process has it open, if it is
  /// damaged, or if it was made for another `plan`, or by this version from inputs with another
  /// `checksum`.
  ResultStore(files::Path path, const Value& plan, const Value& settings,
              const std::string& checksum, std::size_t runs);
  ResultStore(const ResultStore&) = delete;
  ResultStore& operator=(const ResultStore&) = delete;
  ~ResultStore();

  /// The settings that the file was made with.
  const Value& settings() const { return settings_; }
  bool has(std::size_t run) const { return offsets_[run] != 0; }
  Outcome read(std::size_t run);
  void add(std::size_t run, const Outcome& outcome);

 private:
  void index(const Value& plan, const std::string& checksum);

  files::Path path_;
  int descriptor_ = -1;
  std::ifstream reader_;
  Value settings_;
  std::vector<std::size_t> offsets_;
  std::size_t size_ = 0;
};

}  // namespace truekeel::study
