#include "truekeel/files/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "truekeel/core/error.hpp"
#include "truekeel/files/checksum.hpp"
#include "truekeel/files/json.hpp"

// The format: the header's length in 8 bytes, a JSON header, and then the tensors' bytes with no
// gap or overlap. Everything is little-endian.
namespace truekeel::files {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t length_bytes = 8;
constexpr std::size_t longest_header = std::size_t{1} << 20;
constexpr std::int64_t longest_axis = 1 << 28;
constexpr std::string_view metadata_key = "__metadata__";
const std::string checksum_key = "checksum";

template <class T>
T read_as(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

float half_to_float(const char* bytes) {
  const auto bits = read_as<std::uint16_t>(bytes);
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? HUGE_VAL
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return static_cast<float>(bits >> 15 ? -size : size);
}

struct Type {
  std::string_view name;
  std::size_t bytes;
  float (*read)(const char*);
};

constexpr Type types[] = {
    {"F32", 4, read_as<float>},
    {"F64", 8, [](const char* bytes) { return static_cast<float>(read_as<double>(bytes)); }},
    {"F16", 2, half_to_float},
    {"BF16", 2,
     [](const char* bytes) {
       return std::bit_cast<float>(std::uint32_t{read_as<std::uint16_t>(bytes)} << 16);
     }},
};

// In order of name, so that it survives a program that reorders the tensors.
std::string checksum_of(const TensorFile& file) {
  Checksum sum;
  for (const auto& [key, text] : file.metadata) {
    if (key != checksum_key) sum.add(key).add(text);
  }
  std::map<std::string_view, const Tensor*> sorted;
  for (const Tensor& tensor : file.tensors) sorted[tensor.name] = &tensor;
  for (const auto& [name, tensor] : sorted) sum.add(name).add(tensor->shape).add(tensor->values);
  return sum.text();
}

class Reader {
 public:
  Reader(std::string_view bytes, const std::string& place) : place_(place) {
    if (bytes.size() <= length_bytes || bytes[length_bytes] != '{') {
      refuse(bytes.starts_with("PK") ? "not a safetensors file: save PyTorch weights with "
                                       "safetensors.torch.save_file, not torch.save"
                                     : "not a safetensors file");
    }
    const auto length = read_as<std::uint64_t>(&bytes.front());
    if (length > longest_header) refuse("not a safetensors file, or its header is over 1 MiB");
    if (length > bytes.size() - length_bytes) refuse("the file is cut short in its header");
    header_ = parse_json(bytes.substr(length_bytes, length), place);
    data_ = bytes.substr(length_bytes + length);
  }

  TensorFile read() {
    TensorFile file;
    for (std::size_t i = 0; i < header_.keys().size(); ++i) {
      const Value& entry = header_.items()[i];
      if (header_.keys()[i] != metadata_key) {
        file.tensors.push_back(tensor(header_.keys()[i], entry));
        continue;
      }
      for (std::size_t k = 0; k < entry.keys().size(); ++k) {
        file.metadata[entry.keys()[k]] = entry.items()[k].as_text();
      }
    }
    if (used_ != data_.size()) refuse("there are bytes that belong to no tensor");
    const auto stated = file.metadata.extract(checksum_key);
    file.checksummed = !stated.empty();
    if (stated && stated.mapped() != checksum_of(file)) {
      refuse("the file is damaged or was edited: its checksum does not match");
    }
    return file;
  }

 private:
  [[noreturn]] void refuse(const std::string& rule) const {
    throw InputError(place_ + ": " + rule);
  }

  Tensor tensor(const std::string& name, const Value& entry) {
    const std::string subject = "tensor '" + name + "' ";
    const Value *dtype = entry.find("dtype"), *shape = entry.find("shape");
    const Value* offsets = entry.find("data_offsets");
    if (!dtype || !shape || !offsets || offsets->items().size() != 2) {
      refuse(subject + "needs a dtype, a shape and two data_offsets");
    }
    const auto* type = std::ranges::find(types, dtype->as_text(), &Type::name);
    if (type == std::end(types)) refuse(subject + "must be F32, F64, F16 or BF16");

    Tensor result{name, {}, {}};
    double count = 1;
    for (const Value& axis : shape->items()) {
      const std::int64_t extent = axis.as_integer();
      if (extent < 0 || extent > longest_axis) refuse(subject + "has an impossible shape");
      result.shape.push_back(static_cast<int>(extent));
      count *= static_cast<double>(extent);
    }
    const std::string_view bytes =
        claim(offsets->items()[0].as_integer(), offsets->items()[1].as_integer(), subject);
    if (count * static_cast<double>(type->bytes) != static_cast<double>(bytes.size())) {
      refuse(subject + "has a shape that does not fit its bytes");
    }
    result.values.resize(bytes.size() / type->bytes);
    for (std::size_t i = 0; i < result.values.size(); ++i) {
      result.values[i] = type->read(&bytes[i * type->bytes]);
      if (!std::isfinite(result.values[i])) refuse(subject + "has a value that is not finite");
    }
    return result;
  }

  std::string_view claim(std::int64_t begin, std::int64_t end, const std::string& subject) {
    if (begin < 0 || end < begin) refuse(subject + "has impossible data_offsets");
    if (end > std::ssize(data_)) refuse("the file is cut short in " + subject + "or before it");
    for (const auto& [other_begin, other_end] : claimed_) {
      if (begin < other_end && other_begin < end) refuse(subject + "overlaps another");
    }
    claimed_.emplace_back(begin, end);
    used_ += end - begin;
    return data_.substr(begin, end - begin);
  }

  std::string place_;
  Value header_;
  std::string_view data_;
  std::vector<std::pair<std::int64_t, std::int64_t>> claimed_;
  std::size_t used_ = 0;
};

}  // namespace

std::string safetensors_bytes(const TensorFile& file) {
  // The checksum covers the metadata as it will read back: JSON replaces bytes that are not UTF-8.
  Value metadata = Value::table();
  for (const auto& [key, text] : file.metadata) metadata[key] = text;
  metadata = parse_json(json_text(metadata), "metadata");
  TensorFile stored{file.tensors, {}};
  for (const std::string& key : metadata.keys()) stored.metadata[key] = metadata[key].as_text();
  metadata[checksum_key] = checksum_of(stored);

  Value header = Value::table({{metadata_key, metadata}});
  std::string data;
  for (const Tensor& tensor : file.tensors) {
    const std::size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(tensor.values.data()),
                tensor.values.size() * sizeof(float));
    header[tensor.name] =
        Value::table({{"dtype", "F32"},
                      {"shape", Value::list(tensor.shape)},
                      {"data_offsets", Value::list(std::vector{begin, data.size()})}});
  }
  std::string text = json_text(header);
  text.append(-text.size() % length_bytes, ' ');
  const std::uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), length_bytes) + text + data;
}

TensorFile parse_safetensors(std::string_view bytes, const std::string& place) {
  return Reader(bytes, place).read();
}

void write_safetensors(const Path& path, const TensorFile& file) {
  write_file(path, safetensors_bytes(file));
}

TensorFile read_safetensors(const Path& path) {
  return parse_safetensors(read_file(path, std::size_t{1} << 30), path.string());
}

}  // namespace truekeel::files
