#include "truekeel/logs/bags/db3_pages.hpp"

namespace truekeel::logs::bags {
namespace {

using std::int64_t, std::uint64_t;
using wire::Cursor;

constexpr char table_leaf = 0x0D;

uint64_t big_endian(Bytes bytes) {
  uint64_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

uint64_t varint(Cursor& cursor) {
  uint64_t number = 0;
  for (int i = 0; i < 8; ++i) {
    const auto byte = cursor.get<std::uint8_t>();
    number = number << 7 | (byte & 0x7F);
    if (byte < 0x80) return number;
  }
  return number << 8 | cursor.get<std::uint8_t>();
}

struct Geometry {
  std::size_t page_size = 0;  ///< Zero if the header is damaged.
  std::size_t usable = 0;
  uint64_t pages = 0;
};

Geometry geometry_of(Bytes header) {
  if (header.size() < 100) return {};
  const uint64_t stated = big_endian(header.substr(16, 2));
  const std::size_t size = stated == 1 ? 65536 : stated;
  if (size < 512 || !std::has_single_bit(size)) return {};
  return {size, size - big_endian(header.substr(20, 1)), big_endian(header.substr(28, 4))};
}

/// How much of a row stays on its leaf, by the rule of SQLite's file format.
uint64_t local_size(uint64_t size, std::size_t usable) {
  if (size <= usable - 35) return size;
  const uint64_t least = (usable - 12) * 32 / 255 - 23;
  const uint64_t surplus = least + (size - least) % (usable - 4);
  return surplus <= usable - 35 ? surplus : least;
}

struct Field {
  uint64_t type = 0;
  Bytes bytes;

  bool is_integer() const { return (type >= 1 && type <= 6) || type == 8 || type == 9; }
  bool is_blob() const { return type >= 12 && type % 2 == 0; }
  bool is_text() const { return type >= 13 && type % 2 == 1; }
  int64_t integer() const { return static_cast<int64_t>(type >= 8 ? type - 8 : big_endian(bytes)); }
};

/// Both tables start with an id, and their next three columns tell them apart.
void read_row(int64_t id, Bytes row, const Db3Rows& rows) {
  constexpr std::array<uint64_t, 12> fixed_sizes{0, 1, 2, 3, 4, 6, 8, 8};
  Cursor types(row);
  Bytes values = row.substr(std::min<uint64_t>(varint(types), row.size()));
  std::array<Field, 4> fields;
  for (Field& field : fields) {
    field.type = varint(types);
    field.bytes =
        values.substr(0, field.type < 12 ? fixed_sizes[field.type] : (field.type - 12) / 2);
    values.remove_prefix(field.bytes.size());
  }
  const auto& [key, first, second, third] = fields;
  if (key.type != 0 || !types.ok()) return;
  if (first.is_integer() && second.is_integer() && third.is_blob()) {
    rows.message(id, first.integer(), second.integer(), third.bytes);
  } else if (first.is_text() && second.is_text() && third.bytes == "cdr") {
    rows.topic(id, {printable(first.bytes), printable(second.bytes), "cdr"});
  }
}

void read_leaf(Bytes page, const Db3Rows& rows) {
  Cursor pointers(page.substr(8));
  for (uint64_t cells = big_endian(page.substr(3, 2)); cells > 0 && pointers.ok(); --cells) {
    Cursor cell(page.substr(std::min<uint64_t>(big_endian(pointers.take(2)), page.size())));
    const uint64_t size = varint(cell);
    const auto id = static_cast<int64_t>(varint(cell));
    const Bytes row = cell.take(local_size(size, page.size()));
    if (cell.ok()) read_row(id, row, rows);
  }
}

}  // namespace

bool has_all_pages(const Path& path) {
  Input input = Input::open(path);
  const auto [page_size, usable, pages] = geometry_of(input.peek(100));
  // A last page may end in zeros of its own, which Input leaves out.
  return page_size > 0 && input.size() > 0 && input.size() + page_size > pages * page_size &&
         file_size(path) % page_size == 0;
}

bool scan_pages(const Path& path, const Db3Rows& rows) {
  Input input = Input::open(path);
  const Geometry geometry = geometry_of(input.peek(100));
  if (geometry.page_size == 0) return false;
  for (uint64_t pages = 0;; ++pages) {
    const Bytes page = input.take(geometry.page_size);
    if (page.size() < geometry.page_size) return page.empty() && pages >= geometry.pages;
    if (page[0] == table_leaf) read_leaf(page.substr(0, geometry.usable), rows);
  }
}

}  // namespace truekeel::logs::bags
