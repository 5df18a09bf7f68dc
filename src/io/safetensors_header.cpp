#include "io/safetensors_header.hpp"

#include <clkit/error.hpp>

#include <nlohmann/json.hpp>
#include <set>

// A file is a little-endian uint64, that many bytes of JSON, and then the values:
//   {"__metadata__": {"key": "text"}, "name": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}

namespace clkit::io {
namespace {

using detail::text;
using Json = nlohmann::json;

/// The reference implementation's limit.
constexpr std::uint64_t max_json_bytes = 100'000'000;
constexpr std::string_view metadata_key = "__metadata__";
/// In the order of DType.
constexpr std::array<std::string_view, 13> safetensors_dtypes{
    "BOOL", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64", "F16", "BF16", "F32", "F64"};

[[noreturn]] void refuse_file(std::string_view where, const std::string& reason) {
  throw FormatError(text("{}: {}", where, reason));
}

std::string tensor_label(std::string_view name) { return "the tensor " + excerpt(name, 200); }

/// A tensor, and the bytes of the values that it claims.
struct Claim {
  std::string name;
  graph::Type type;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Takes the JSON piece by piece, so that it sees repeated keys, and stops at the first piece that is out of
/// place.
class ClaimReader : public nlohmann::json_sax<Json> {
 public:
  explicit ClaimReader(std::string_view where) : where_(where) {}

  std::vector<Claim> claims;
  std::map<std::string, std::string> metadata;

  bool start_object(std::size_t) override {
    expect(depth_ < Depth::entry, "an object");
    depth_ = depth_ == Depth::outside ? Depth::header : Depth::entry;
    keys_.clear();
    lists_.clear();
    return true;
  }

  bool key(std::string& key) override {
    if (!(depth_ == Depth::header ? names_ : keys_).insert(key).second)
      refuse_file(where_, text("the header has the key {} twice", excerpt(key, 200)));
    (depth_ == Depth::header ? name_ : key_) = key;
    return true;
  }

  bool end_object() override {
    if (in_tensor()) finish_tensor();
    depth_ = depth_ == Depth::entry ? Depth::header : Depth::outside;
    return true;
  }

  bool start_array(std::size_t) override {
    expect(in_tensor() && key_ != "dtype", "a list");
    depth_ = Depth::list;
    lists_[key_] = {};
    return true;
  }

  bool end_array() override {
    depth_ = Depth::entry;
    return true;
  }

  bool number_unsigned(std::uint64_t number) override {
    if (depth_ != Depth::list) return skip("a number");
    std::vector<std::uint64_t>& list = lists_[key_];
    expect(list.size() < Shape::max_rank, "a list of more than 16 numbers");
    list.push_back(number);
    return true;
  }

  bool string(std::string& value) override {
    if (in_tensor() && key_ == "dtype") {
      dtype_ = value;
    } else if (depth_ == Depth::entry && name_ == metadata_key) {
      metadata[key_] = value;
    } else {
      skip("text");
    }
    return true;
  }

  bool null() override { return (depth_ == Depth::header && name_ == metadata_key) || skip("null"); }
  bool boolean(bool) override { return skip("a boolean"); }
  bool number_integer(std::int64_t) override { return skip("a negative number"); }
  bool number_float(double, const std::string&) override { return skip("a number that is not a count"); }
  bool binary(binary_t&) override { return false; }  // JSON has none

  bool parse_error(std::size_t position, const std::string&, const Json::exception&) override {
    refuse_file(where_, text("the header is not JSON in UTF-8, at its byte {}", position));
  }

 private:
  enum class Depth : std::uint8_t { outside, header, entry, list };

  [[nodiscard]] bool in_tensor() const { return depth_ == Depth::entry && name_ != metadata_key; }

  void expect(bool is_in_place, std::string_view what) const {
    if (is_in_place) return;
    if (depth_ == Depth::outside) refuse_file(where_, text("the header is {}, not an object", what));
    refuse_file(where_, text("the header's entry {} has {} where none belongs", excerpt(name_, 200), what));
  }

  /// A tensor may have fields that mean nothing here.
  bool skip(std::string_view what) {
    expect(in_tensor() && key_ != "dtype", what);
    return true;
  }

  void finish_tensor() {
    const std::string label = tensor_label(name_);
    if (!keys_.contains("dtype") || !lists_.contains("shape") || lists_["data_offsets"].size() != 2)
      refuse_file(where_, label + " needs a dtype, a shape and two data_offsets");
    const auto* dtype = std::ranges::find(safetensors_dtypes, dtype_);
    if (dtype == safetensors_dtypes.end())
      refuse_file(where_, text("{} has the dtype {}, which tensors lack", label, excerpt(dtype_)));
    const graph::Type type{static_cast<DType>(dtype - safetensors_dtypes.begin()), lists_["shape"]};
    try {
      graph::check_extents(label, type.shape);
    } catch (const ShapeError&) {
      refuse_file(where_, label + " has more than 2^58 elements");
    }
    claims.push_back({name_, type, lists_["data_offsets"][0], lists_["data_offsets"][1]});
  }

  std::string_view where_;
  Depth depth_ = Depth::outside;
  std::set<std::string> names_;
  /// The entry that is being read.
  std::string name_, key_, dtype_;
  std::set<std::string> keys_;
  std::map<std::string, std::vector<std::uint64_t>> lists_;
};

std::string read_json(std::string_view where, InputFile& file) {
  std::array<std::byte, 8> prefix{};
  if (file.remaining() < prefix.size()) refuse_file(where, "the file is cut short: it has no header");
  file.read(prefix);
  std::uint64_t length = 0;
  for (std::size_t i = 0; i < prefix.size(); ++i)
    length |= std::to_integer<std::uint64_t>(prefix[i]) << (8 * i);
  if (length > std::min<std::uint64_t>(file.remaining(), max_json_bytes)) {
    refuse_file(where, text("the header claims {} bytes, where {} follow and the limit is {}", length,
                            file.remaining(), max_json_bytes));
  }
  std::string json(length, '\0');
  file.read(std::as_writable_bytes(std::span{json}));
  // The parser would take a zero byte for the end.
  if (json.contains('\0')) refuse_file(where, "the header is not JSON: it has a zero byte");
  return json;
}

}  // namespace

SafetensorsHeader read_safetensors_header(std::string_view where, InputFile& file) {
  ClaimReader reader{where};
  Json::sax_parse(read_json(where, file), &reader);
  std::ranges::sort(reader.claims, {}, [](const Claim& claim) { return std::pair{claim.begin, claim.end}; });

  SafetensorsHeader header{.metadata = std::move(reader.metadata)};
  const std::uint64_t present = file.remaining();
  std::uint64_t next = 0;
  for (Claim& claim : reader.claims) {
    const auto check = [&](bool holds, const auto& reason) {
      if (!holds)
        refuse_file(where, text("{} has the bytes [{}, {}), {}", tensor_label(claim.name), claim.begin,
                                claim.end, reason));
    };
    check(claim.end <= present, text("but the file has {} after its header", present));
    check(claim.begin <= claim.end && claim.end - claim.begin == claim.type.bytes(),
          text("but {} takes {}", to_string(claim.type), claim.type.bytes()));
    check(claim.begin >= next, "which overlap another's");
    check(claim.begin == next, "which leave a gap before them");
    next = claim.end;
    header.tensors.emplace_back(std::move(claim.name), claim.type);
  }
  if (next != present) refuse_file(where, text("the last {} bytes belong to no tensor", present - next));
  return header;
}

std::string safetensors_header_bytes(std::string_view where, const SafetensorsHeader& header) {
  Json entries = Json::object();
  if (!header.metadata.empty()) entries[std::string{metadata_key}] = header.metadata;
  std::uint64_t offset = 0;
  for (const auto& [name, type] : header.tensors) {
    if (name == metadata_key) refuse_file(where, text("the format keeps the name '{}' for itself", name));
    entries[name] = {{"dtype", safetensors_dtypes.at(static_cast<std::size_t>(type.dtype))},
                     {"shape", std::vector(type.shape.begin(), type.shape.end())},
                     {"data_offsets", {offset, offset + type.bytes()}}};
    offset += type.bytes();
  }
  std::string json;
  try {
    json = entries.dump();
  } catch (const Json::type_error& error) {
    refuse_file(where, text("names and metadata must be UTF-8: {}", error.what()));
  }
  json.resize((json.size() + 7) / 8 * 8, ' ');
  if (json.size() > max_json_bytes)
    refuse_file(where,
                text("the header would have {} bytes, and the limit is {}", json.size(), max_json_bytes));
  std::string prefix;
  for (unsigned shift = 0; shift < 64; shift += 8)
    prefix += static_cast<char>(std::uint64_t{json.size()} >> shift);
  return prefix + json;
}

}  // namespace clkit::io
