#pragma once

#include <map>
#include <string>
#include <string_view>

#include "truekeel/core/tensor.hpp"
#include "truekeel/files/io.hpp"

namespace truekeel::files {

struct TensorFile {
  Tensors tensors;
  /// The key "checksum" is added on writing and taken out on reading.
  std::map<std::string, std::string> metadata;
  /// Set on reading: false for a file from another program, which has no checksum.
  bool checksummed = false;
};

/// Float32 tensors, with a checksum over the metadata, names, shapes and values.
std::string safetensors_bytes(const TensorFile& file);

/// Reads F32, F64, F16 and BF16 tensors as float. Throws InputError, naming `place`, for bytes
/// that are cut short, malformed, not finite or at odds with their checksum.
TensorFile parse_safetensors(std::string_view bytes, const std::string& place);

/// The file appears whole or not at all.
void write_safetensors(const Path& path, const TensorFile& file);
TensorFile read_safetensors(const Path& path);

}  // namespace truekeel::files
