#include "truekeel/core/text.hpp"
#include "truekeel/core/units.hpp"
#include "truekeel/logs/ardupilot/common.hpp"
#include "truekeel/logs/formats.hpp"

// The autopilot's own log. Each record is A3 95, a type and fields, which a FMT record describes.
namespace truekeel::logs {
namespace ardupilot {
namespace {

constexpr Bytes record_start = "\xA3\x95";
constexpr std::size_t prefix_size = 3;
constexpr std::uint8_t format_type = 128;
constexpr std::size_t format_size = 89;

template <class T, int Divisor = 1>
double number_at(const char* at) {
  return static_cast<double>(wire::load<T>(at)) / Divisor;
}

struct Letter {
  char letter;
  std::size_t size;
  double (*read)(const char*);
};

template <class T, int Divisor = 1>
constexpr Letter numeric(char letter) {
  return {letter, sizeof(T), number_at<T, Divisor>};
}

constexpr auto letters = std::to_array<Letter>({
    numeric<std::int8_t>('b'),
    numeric<std::uint8_t>('B'),
    numeric<std::uint8_t>('M'),
    numeric<std::int16_t>('h'),
    numeric<std::uint16_t>('H'),
    numeric<std::int32_t>('i'),
    numeric<std::uint32_t>('I'),
    numeric<std::int64_t>('q'),
    numeric<std::uint64_t>('Q'),
    numeric<float>('f'),
    numeric<double>('d'),
    numeric<std::int16_t, 100>('c'),
    numeric<std::uint16_t, 100>('C'),
    numeric<std::int32_t, 100>('e'),
    numeric<std::uint32_t, 100>('E'),
    numeric<std::int32_t, 10'000'000>('L'),
    {'g', 2},
    {'n', 4},
    {'N', 16},
    {'Z', 64},
    {'a', 64},
});

Bytes up_to_zero(Bytes text) { return text.substr(0, text.find('\0')); }

struct Field {
  std::string name;
  std::size_t offset = 0;
  const Letter* letter = nullptr;
};

/// Up to the first that is unknown or does not fit.
std::vector<Field> fields_of(Bytes format, Bytes names, std::size_t record_size) {
  std::vector<Field> fields;
  std::size_t offset = prefix_size;
  for (const std::string& name : split(names, ',')) {
    if (fields.size() == format.size()) break;
    const Letter* letter = std::ranges::find(letters, format[fields.size()], &Letter::letter);
    if (letter == letters.end() || offset + letter->size > record_size) break;
    fields.push_back({name, std::exchange(offset, offset + letter->size), letter});
  }
  return fields;
}

class Dataflash {
 public:
  Dataflash(const Log& log, Collector& collector)
      : log_(log),
        collector_(collector),
        imu_source_(chosen_imu(log, collector.options(), {"IMU", "IMU2", "IMU3"})) {
    types_[format_type].size = format_size;
  }

  void read() {
    Input input = Input::open(log_.files[0]);
    std::size_t skipped = 0;
    std::size_t skipped_last = 0;
    for (Bytes bytes; !(bytes = input.peek(300)).empty();) {
      const std::size_t size = record_size(bytes);
      if (size == 0) {
        ++skipped_last;
        input.drop(1);
        continue;
      }
      skipped += std::exchange(skipped_last, 0);
      take(bytes.substr(0, size));
      input.drop(size);
    }
    for (const Type& type : types_) {
      if (type.records > 0 && !type.name.empty()) collector_.summary.contents.push_back(type.name);
    }
    if (skipped_last > 0 || input.cut())
      collector_.warn(log_.name + ": is cut off; the intact part is read");
    if (skipped > 0) {
      collector_.warn(log_.name + ": " + std::to_string(skipped) +
                      " bytes are damaged and are left out");
    }
  }

 private:
  using Row = std::span<const double>;

  struct Type {
    std::string name;
    std::size_t size = 0;
    std::size_t records = 0;
    std::vector<Field> fields;
    std::vector<Field> read_fields;  ///< TimeUS, and then what `use` is given.
    std::function<void(Nanos, Row)> use;
    std::optional<Field> instance_field;
    double instance = 0;
  };

  /// Records have no checksum. One that the next does not follow has lost bytes, and counts as
  /// none.
  std::size_t record_size(Bytes bytes) const {
    if (bytes.size() < prefix_size || !bytes.starts_with(record_start)) return 0;
    const std::size_t size = types_[static_cast<std::uint8_t>(bytes[2])].size;
    if (size < prefix_size || size > bytes.size()) return 0;
    return record_start.starts_with(bytes.substr(size, 2)) ? size : 0;
  }

  static const Field* find(const Type& type, std::string_view name) {
    const auto found = std::ranges::find(type.fields, name, &Field::name);
    return found != type.fields.end() && found->letter->read != nullptr ? &*found : nullptr;
  }

  void take(Bytes record) {
    const auto id = static_cast<std::uint8_t>(record[2]);
    if (id == format_type) return define(record);
    Type& type = types_[id];
    ++type.records;
    const auto number = [&](const Field& field) {
      return field.letter->read(&record[field.offset]);
    };
    if (type.name == "PARM") {
      const auto name = std::ranges::find(type.fields, "Name", &Field::name);
      const Field* value = find(type, "Value");
      if (name == type.fields.end() || value == nullptr) return;
      set_parameter(collector_.summary, up_to_zero(record.substr(name->offset, name->letter->size)),
                    number(*value));
    }
    if (!type.use || (type.instance_field && number(*type.instance_field) != type.instance)) return;
    std::array<double, 1 + pwm_channels> row{};
    std::ranges::transform(type.read_fields, row.begin(), number);
    if (const auto stamp = from_microseconds(row[0]))
      type.use(*stamp, Row(row).subspan(1, type.read_fields.size() - 1));
  }

  void define(Bytes record) {
    const auto id = static_cast<std::uint8_t>(record[3]);
    if (id == format_type) return;
    Type& type = types_[id] = {printable(up_to_zero(record.substr(5, 4))),
                               static_cast<std::uint8_t>(record[4])};
    type.fields =
        fields_of(up_to_zero(record.substr(9, 16)), up_to_zero(record.substr(25, 64)), type.size);
    for (const char* name : {"I", "C"}) {
      if (const Field* field = find(type, name)) type.instance_field = *field;
    }
    connect_streams(type);
  }

  /// If `type` has this name and these fields, its rows go through `convert` to `stream`.
  void connect(Type& type, std::string_view name, const std::string& fields,
               const std::string& stream, const std::function<void(Outlet&, Nanos, Row)>& convert) {
    if (type.name != name || !collector_.wants(stream)) return;
    type.read_fields.clear();
    for (const std::string& field_name : split("TimeUS " + fields, ' ')) {
      const Field* field = find(type, field_name);
      if (field == nullptr) return;
      type.read_fields.push_back(*field);
    }
    Outlet* out =
        collector_.open(stream, type.name + " " + fields,
                        numbered_channels("pwm", 1, stream == "pwm" ? pwm_channels : 0, "us"));
    type.use = [=](Nanos stamp, Row row) { convert(*out, stamp, row); };
  }

  void connect_streams(Type& type) {
    const auto as_it_is = [](Outlet& out, Nanos stamp, Row row) { out.push(stamp, row); };
    const auto from_degrees = [](Outlet& out, Nanos stamp, Row row) {
      const auto angle = [&](int i) { return radians(row[i]); };
      out.push(stamp, {angle(0), angle(1), wrap_angle(angle(2))});
    };
    // Since ArduPilot 4.1 all IMUs share one type, and a field tells them apart.
    const bool shared = type.name == "IMU" && type.instance_field;
    if (shared && imu_source_ != "IMU") type.instance = imu_source_.back() - '1';
    connect(type, shared ? "IMU" : imu_source_, "GyrX GyrY GyrZ AccX AccY AccZ", "imu", as_it_is);
    connect(type, "ATT", "Roll Pitch Yaw", "attitude", from_degrees);
    connect(type, "RATE", "R P Y", "rates", [](Outlet& out, Nanos stamp, Row row) {
      out.push(stamp, {radians(row[0]), radians(row[1]), radians(row[2])});
    });
    connect(type, "XKF1", "VN VE VD", "velocity", as_it_is);
    connect(type, "RCOU", "C1 C2 C3 C4 C5 C6 C7 C8", "pwm", as_it_is);
    connect(type, "CTUN", "BAlt", "depth",
            [](Outlet& out, Nanos stamp, Row row) { out.push(stamp, {-row[0]}); });
    connect(type, "VISO", "dt PosDX PosDY PosDZ conf", "dvl",
            [](Outlet& out, Nanos stamp, Row row) {
              const double dt = row[0] > 0 && row[4] > 0 ? row[0] : NAN;
              out.push(stamp, {row[1] / dt, row[2] / dt, row[3] / dt, NAN, NAN});
            });
    connect(type, "GPS", "Status Lat Lng", "fix", [this](Outlet& out, Nanos stamp, Row row) {
      if (row[0] < 2) return;
      const Vec2 p = grid_.north_east(row[1], row[2]);
      out.push(stamp, {p.x(), p.y(), NAN});
    });
  }

  const Log& log_;
  Collector& collector_;
  std::string imu_source_;
  std::array<Type, 256> types_;
  LocalGrid grid_;
};

}  // namespace
}  // namespace ardupilot

void read_dataflash(const Log& log, Collector& collector) {
  ardupilot::Dataflash(log, collector).read();
}

}  // namespace truekeel::logs
