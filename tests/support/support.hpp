#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace truekeel::test {

/// A new empty folder, removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& folder() const { return folder_; }
  std::string path(std::string_view name) const { return folder_ / name; }
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

/// A path under TRUEKEEL_DATA; empty if that is not set.
std::string data_path(std::string_view name = {});

#define SKIP_WITHOUT_DATA() \
  if (truekeel::test::data_path().empty()) GTEST_SKIP() << "TRUEKEEL_DATA is not set"

/// For long closed-loop tests, whose code shorter tests take through the sanitizers.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SKIP_WHEN_SANITIZED() GTEST_SKIP() << "too long under sanitizers"
#else
#define SKIP_WHEN_SANITIZED() static_cast<void>(0)
#endif

/// Whether `action` throws InputError with all of `words` in its message.
testing::AssertionResult refuses(const std::function<void()>& action,
                                 std::initializer_list<std::string_view> words);

/// How often this thread asks for heap memory during `action`.
std::size_t allocations_in(const std::function<void()>& action);

}  // namespace truekeel::test
