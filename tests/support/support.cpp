#include "support/support.hpp"

#include <cstdlib>

#include "truekeel/core/error.hpp"
#include "truekeel/files/io.hpp"

namespace truekeel::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "truekeel-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  files::write_file(path(name), bytes);
  return path(name);
}

std::string data_path(std::string_view name) {
  const char* folder = std::getenv("TRUEKEEL_DATA");
  return folder == nullptr || *folder == '\0' ? ""
                                              : (std::filesystem::path(folder) / name).string();
}

testing::AssertionResult refuses(const std::function<void()>& action,
                                 std::initializer_list<std::string_view> words) {
  try {
    action();
  } catch (const InputError& error) {
    for (const std::string_view word : words) {
      if (std::string_view(error.what()).find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << "'" << word << "' is not in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the input was accepted";
}

}  // namespace truekeel::test
