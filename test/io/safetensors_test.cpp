#include <algorithm>
#include <cstdlib>

#include "io/files.hpp"
#include "tensor/fixture.hpp"

namespace clkit::test {
namespace {

using namespace std::string_literals;
using Texts = std::map<std::string, std::string>;

struct WithCheckpoint : OnNewDevice {
  TemporaryFolder folder;
  std::filesystem::path path = folder.path() / "a.safetensors";

  std::map<std::string, Tensor> load(std::string_view bytes) const {
    return load_safetensors(folder.write(path.filename(), bytes));
  }
};

std::string length_prefix(std::uint64_t length) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(length >> shift);
  return bytes;
}

std::string checkpoint(const std::string& json, const std::string& values = "") {
  return length_prefix(json.size()) + json + values;
}

std::string json_entry(const std::string& name, const std::string& shape, const std::string& offsets,
                       const std::string& dtype = "U8") {
  return '"' + name + R"(":{"data_offsets":)" + offsets + R"(,"dtype":")" + dtype + R"(","shape":)" + shape +
         "}";
}

TEST_CASE_FIXTURE(WithCheckpoint, "a safetensors file is read in any order, with fields that mean nothing") {
  const std::string json = "{" + json_entry("b", "[]", "[6,8]", "BF16") + "," +
                           json_entry("h", "[2,1]", "[2,6]", "F16") + "," +
                           json_entry("none", "[0,5]", "[2,2]", "I64") +
                           R"(,"flags":{"shape":[2],"note":-1.5,"dtype":"BOOL","data_offsets":[0,2]})" +
                           R"(,"__metadata__":{"dtype":"\u00f6"}}  )";
  const auto tensors = load(checkpoint(json, "\0\7\0\x3c\0\xc0\x40\x40"s));
  CHECK(tensors.size() == 4);
  CHECK(tensors.at("flags").to_vector<int>() == Ints{0, 1});
  CHECK(tensors.at("none").shape() == Shape{0, 5});
  CHECK(tensors.at("h").dtype() == DType::float16);
  CHECK(floats(tensors.at("h")) == Floats{1, -2});
  CHECK(tensors.at("b").dtype() == DType::bfloat16);
  CHECK(tensors.at("b").item<float>() == 3);
  CHECK(load_safetensors_metadata(path) == Texts{{"dtype", "ö"}});
  CHECK(load(checkpoint(R"({"__metadata__":null})")).empty());
}

TEST_CASE_FIXTURE(WithCheckpoint,
                  "a saved safetensors file has the format's bytes, with every array aligned") {
  save_safetensors(path, {{"a", tensor<std::uint8_t>({7})}, {"b", tensor(1.0F)}}, {{"k", "v"}});
  const std::string json = R"({"__metadata__":{"k":"v"},)" + json_entry("a", "[1]", "[4,5]") + "," +
                           json_entry("b", "[]", "[0,4]", "F32") + "}";
  CHECK(bytes_of(path) == checkpoint(json + std::string(-json.size() % 8, ' '), "\0\0\x80\x3f\7"s));
}

TEST_CASE_FIXTURE(WithCheckpoint,
                  "every dtype, any name and a large tensor come back from a safetensors file") {
  std::map<std::string, Tensor> tensors{{"large", tensor(iota(3'000'000))}};
  const auto add = [&]<class... T>(T... ones) {
    (tensors.emplace(to_string(dtype_of<T>), tensor<T>({ones, T{}}, {1, 2})), ...);
  };
  add(true, std::int8_t{1}, std::int16_t{1}, 1, std::int64_t{1}, std::uint8_t{1}, std::uint16_t{1}, 1U,
      std::uint64_t{1}, half{1.0F}, bfloat16{1.0F}, 1.0F, 1.0);
  Texts metadata;
  for (const std::string& name : {""s, R"("},"x":{)"s, "\\\n\0\x1b"s, "größe/../层"s}) {
    tensors[name] = tensor<int>({1, 0});
    metadata[name] = name;
  }
  save_safetensors(path, tensors, metadata);
  const std::map<std::string, Tensor> loaded = load_safetensors(path);
  CHECK(load_safetensors_metadata(path) == metadata);
  CHECK(loaded.size() == tensors.size());
  for (const auto& [name, saved] : tensors) {
    const Tensor& back = loaded.at(name);
    CHECK((back.dtype() == saved.dtype() && back.shape() == saved.shape()));
    CHECK((is_floating(back.dtype()) ? back.to_vector<double>() == saved.to_vector<double>()
                                     : back.to_vector<int>() == saved.to_vector<int>()));
  }
}

TEST_CASE_FIXTURE(WithCheckpoint, "a damaged safetensors file is refused before anything is allocated") {
  const std::string good = json_entry("a", "[2]", "[0,2]");
  const auto with = [&](const std::string& entry) {
    return checkpoint("{" + good + "," + entry + "}", "abcd");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1234567", "no header"},
      {length_prefix(4ULL << 30U) + "{}", "claims 4294967296 bytes"},
      {length_prefix(~0ULL) + "{}", "claims"},
      {checkpoint(""), "not JSON"},
      {checkpoint("{} {}"), "not JSON"},
      {checkpoint("{}\0x"s), "not JSON"},
      {checkpoint("[]"), "not an object"},
      {checkpoint("{}", "a"), "belong to no tensor"},
      {with(json_entry("\xff", "[2]", "[2,4]")), "UTF-8"},
      {with(json_entry("\\u0061", "[2]", "[2,4]")), "'a' twice"},
      {with(R"("b":{"shape":[2],"shape":[2]})"), "'shape' twice"},
      {with(R"("b":{"shape":[2],"data_offsets":[2,4]})"), "needs a dtype"},
      {with(R"("b":{"dtype":7})"), "a number"},
      {with(R"("b":7)"), "a number"},
      {with(R"("__metadata__":{"k":1})"), "a number"},
      {with(R"("b":{"k":{}})"), "an object"},
      {with(json_entry("b", std::string(1'000'000, '['), "[2,4]")), "a list"},
      {with(json_entry("b", "2", "[2,4]")), "needs a dtype, a shape"},
      {with(json_entry("b", "[2]", "[2]")), "two data_offsets"},
      {with(json_entry("b", "[-2]", "[2,4]")), "negative"},
      {with(json_entry("b", "[2.0]", "[2,4]")), "not a count"},
      {with(json_entry("b", "[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,2]", "[2,4]")), "more than 16"},
      {with(json_entry("b", "[4294967296,4294967296]", "[2,2]")), "2^58"},
      {with(json_entry("b", "[18446744073709551615,0]", "[2,2]")), "2^58"},
      {with(json_entry("b", "[2]", "[2,4]", "F8_E4M3")), "'F8_E4M3'"},
      {with(json_entry("b", "[4294967296]", "[2,4294967298]")), "the file has 4"},
      {with(json_entry("b", "[3]", "[2,4]")), "uint8[3] takes 3"},
      {with(json_entry("b", "[2]", "[18446744073709551615,1]")), "takes 2"},
      {with(json_entry("b", "[3]", "[1,4]")), "overlap"},
      {with(json_entry("b", "[2]", "[0,2]")), "overlap"},
      {with(json_entry("b", "[1]", "[3,4]")), "gap"}};
  for (const auto& [bytes, reason] : cases)
    CHECK_ERROR(load(bytes), FormatError, "load_safetensors", "a.safetensors", reason);

  folder.write(path.filename(), length_prefix(100'000'001));
  std::filesystem::resize_file(path, 200'000'000);
  CHECK_ERROR(load_safetensors_metadata(path), FormatError, "the limit is 100000000");
  CHECK_ERROR(load_safetensors(folder.path() / "absent"), Error, "cannot read", "absent");
  CHECK(device.stats().peak_bytes == 0);
}

TEST_CASE_FIXTURE(WithCheckpoint, "a failed save_safetensors leaves the old file whole") {
  const Tensor x = stored(100'000, 1);
  const Tensor closed = tensor(1);
  closed.close();
  folder.write(path.filename(), "old");
  CHECK_ERROR(save_safetensors(path, {{"__metadata__", x}}), FormatError, "__metadata__");
  CHECK_ERROR(save_safetensors(path, {{"\xff", x}}), FormatError, "UTF-8");
  CHECK_ERROR(save_safetensors(path, {}, {{"k", "\xc3"}}), FormatError, "UTF-8");
  CHECK_ERROR(save_safetensors(path, {{"a", x}, {"b", closed}}), ReleasedError, "save_safetensors");
  CHECK_ERROR(save_safetensors(path, {{"a", x}, {"b", take(x, tensor<int>({100'000}))}}), RangeError, "take");
  {
    const FileSizeLimit full_disk{1000};
    CHECK_ERROR(save_safetensors(path, {{"a", x}}), Error, "cannot write");
  }
  CHECK(bytes_of(path) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator{folder.path()}, {}) == 1);
}

// It needs the packages that safetensors_reference.py names. CLKIT_TEST_CHECKPOINT may name a further file to
// compare.
TEST_CASE_FIXTURE(WithCheckpoint,
                  "safetensors files agree with the reference package's" * ON_REQUEST("reference")) {
  const auto reference = [](const std::string& command, const auto&... files) {
    return std::system((SAFETENSORS_REFERENCE " " + command + (... + (" '" + files.string() + "'"))).c_str());
  };
  REQUIRE(reference("write", path) == 0);
  const std::map<std::string, Tensor> tensors = load_safetensors(path);
  CHECK(tensors.size() == 13 * 3);
  for (const auto& [name, loaded] : tensors) {
    CHECK(name.starts_with(std::string{to_string(loaded.dtype())} + ' '));
    Ints expected = iota(name.ends_with("block") ? 24 : name.ends_with("scalar") ? 1 : 0);
    if (loaded.dtype() == DType::boolean) std::ranges::replace_if(expected, std::identity{}, 1);
    CHECK(astype(loaded, DType::int32).to_vector<int>() == expected);
  }
  CHECK(load_safetensors_metadata(path) == Texts{{"\"\\\n", "größe"}});

  std::vector originals{path};
  if (const char* published = std::getenv("CLKIT_TEST_CHECKPOINT")) originals.emplace_back(published);
  for (const std::filesystem::path& original : originals) {
    const std::filesystem::path copy = folder.path() / "copy.safetensors";
    save_safetensors(copy, load_safetensors(original), load_safetensors_metadata(original));
    CHECK(reference("compare", original, copy) == 0);
  }
}

}  // namespace
}  // namespace clkit::test
