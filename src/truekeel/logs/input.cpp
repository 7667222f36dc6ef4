#include "truekeel/logs/input.hpp"

#include <zstd.h>

#include <cerrno>
#include <locale>
#include <vector>

#include "truekeel/core/error.hpp"

namespace truekeel::logs {
namespace {

constexpr std::size_t usual_read = std::size_t{64} << 10;
constexpr std::size_t fewest_lost_zeros = 64;

[[noreturn]] void refuse_unreadable(const Path& path, std::error_code error) {
  throw InputError(path.string() + ": cannot be read: " + error.message());
}

std::size_t utf16_to_utf8(Input& inner, std::span<char> out, bool swapped, const Path& path) {
  const Bytes bytes = inner.peek(4);
  std::u16string units(std::min(bytes.size() / 2, out.size() / 3), 0);
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto unit = wire::load<char16_t>(&bytes[2 * i]);
    units[i] = swapped ? wire::byte_swapped(unit) : unit;
  }
  using Converter = std::codecvt<char16_t, char8_t, std::mbstate_t>;
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  auto* const first = reinterpret_cast<char8_t*>(out.data());
  char8_t* written = nullptr;
  const auto outcome = std::use_facet<Converter>(std::locale::classic())
                           .out(state, units.data(), units.data() + units.size(), read, first,
                                first + out.size(), written);
  if (outcome == Converter::error) throw InputError(path.string() + ": is not valid UTF-16");
  inner.drop(2 * (read - units.data()));
  return written - first;
}

}  // namespace

std::string printable(Bytes text, std::size_t longest) {
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text.size() > longest ? shown + "..." : shown;
}

Input Input::open(const Path& path) {
  Input input(path);
  const Bytes start = input.peek(4);
  if (start.starts_with(zstd_magic)) return {std::move(input), zstd_filter(path)};
  const bool swapped = start.starts_with("\xFE\xFF");
  if (!swapped && !start.starts_with("\xFF\xFE")) return input;
  return {std::move(input), [=](Input& inner, std::span<char> out) {
            return utf16_to_utf8(inner, out, swapped, path);
          }};
}

Input::Input(const Path& path) : path_(path) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) refuse_unreadable(path, error);
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path, std::ios::binary);
  if (!file_) refuse_unreadable(path, {errno, std::generic_category()});
  trim_zeros();
}

Input::Input(Input inner, Filter filter)
    : path_(inner.path_),
      inner_(std::make_unique<Input>(std::move(inner))),
      filter_(std::move(filter)) {}

Input::Filter Input::zstd_filter(const Path& path) {
  const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  return [=](Input& inner, std::span<char> out) {
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    while (to.pos == 0) {
      const Bytes packed = inner.peek(1);
      ZSTD_inBuffer from{packed.data(), packed.size(), 0};
      const std::size_t pending = ZSTD_decompressStream(context.get(), &to, &from);
      if (ZSTD_isError(pending) != 0) {
        throw InputError(path.string() +
                         ": its zstd data is damaged: " + ZSTD_getErrorName(pending));
      }
      if (from.pos == 0 && to.pos == 0) break;
      inner.drop(from.pos);
      inner.cut_ = pending != 0;
    }
    return to.pos;
  };
}

void Input::trim_zeros() {
  std::uint64_t end = size_;
  std::string tail;
  while (end > 0) {
    tail.resize(std::min<std::uint64_t>(end, tail.empty() ? fewest_lost_zeros : usual_read));
    file_.seekg(static_cast<std::streamoff>(end - tail.size())).read(tail.data(), std::ssize(tail));
    const std::size_t kept = tail.find_last_not_of('\0') + 1;
    end -= tail.size() - kept;
    if (kept > 0) break;
  }
  cut_ = size_ - end >= fewest_lost_zeros;
  if (cut_) size_ = end;
  file_.seekg(0);
}

std::size_t Input::read(std::span<char> out) {
  if (inner_) {
    const std::size_t count = filter_(*inner_, out);
    cut_ = inner_->cut_;
    return count;
  }
  const std::size_t count = std::min<std::uint64_t>(out.size(), size_ - offset_ - (end_ - begin_));
  if (!file_.read(out.data(), static_cast<std::streamsize>(count))) {
    refuse_unreadable(path_, std::make_error_code(std::errc::io_error));
  }
  return count;
}

void Input::fill(std::size_t count) {
  if (begin_ > 0) std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  while (end_ < count) {
    // Growing only for bytes that have arrived or are in the file, a false length costs no memory.
    const std::size_t needed = inner_ ? end_ : std::min<std::uint64_t>(count, size_ - offset_);
    if (capacity_ < needed + usual_read) {
      capacity_ = (inner_ ? std::min(2 * capacity_, count) : needed + needed / 8) + 2 * usual_read;
      auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
      std::copy_n(buffer_.get(), end_, larger.get());
      buffer_ = std::move(larger);
    }
    const std::size_t ahead = inner_ ? usual_read : read_ahead_;
    const std::size_t got =
        read({buffer_.get() + end_, std::clamp(count - end_, ahead, capacity_ - end_)});
    read_ahead_ = got > ahead ? first_read_ahead : std::min(2 * ahead, usual_read);
    if (got == 0) return;
    end_ += got;
  }
}

bool Input::skip(std::uint64_t count) {
  if (!inner_ && count > end_ - begin_) {
    const bool fits = count <= size_ - offset_;
    offset_ = fits ? offset_ + count : size_;
    begin_ = end_ = 0;
    read_ahead_ = first_read_ahead;
    file_.seekg(static_cast<std::streamoff>(offset_));
    return fits;
  }
  while (count > 0) {
    const std::size_t step = std::min<std::uint64_t>(count, peek(1).size());
    if (step == 0) return false;
    drop(step);
    count -= step;
  }
  return true;
}

Lines::Lines(const Path& path) : name_(path.string()), input_(Input::open(path)) {
  if (input_.peek(3).starts_with("\xEF\xBB\xBF")) input_.drop(3);
  const Bytes start = input_.peek(usual_read);
  if (std::ranges::count(start, '\r') > 2 * std::ranges::count(start, '\n') + 1) end_mark_ = '\r';
}

bool Lines::next(std::string_view& line) {
  Bytes bytes = input_.peek(1);
  if (bytes.empty()) return false;
  ++number_;
  std::size_t length = bytes.find(end_mark_);
  while (length == Bytes::npos && !unfinished_ && bytes.size() <= longest_line) {
    const std::size_t searched = bytes.size();
    bytes = input_.peek(searched + 1);
    length = bytes.find(end_mark_, searched);
    unfinished_ = bytes.size() == searched;
  }
  line = bytes.substr(0, length);
  if (line.size() > longest_line) throw InputError(place() + ": a line may hold at most 1 MiB");
  input_.drop(std::min(line.size() + 1, bytes.size()));
  while (line.ends_with('\r') || line.ends_with('\n')) line.remove_suffix(1);
  return true;
}

}  // namespace truekeel::logs
