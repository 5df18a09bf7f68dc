#include <sys/stat.h>

#include <cstdlib>
#include <fstream>

#include "io/files.hpp"
#include "tensor/fixture.hpp"

namespace clkit::test {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

struct InFolder : OnNewDevice {
  TemporaryFolder folder;
  fs::path path = folder.path() / "a.npy";

  Tensor load(std::string_view bytes) const { return load_npy(folder.write("a.npy", bytes)); }

  int run_numpy(const std::string& command) const {
    return std::system((NUMPY_FILES " " + command + " '" + folder.path().string() + "'").c_str());
  }
};

/// A file of version 2.0.
std::string npy_file(const std::string& header, const std::string& values = "") {
  std::string bytes = "\x93NUMPY\2\0"s;
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(header.size() >> shift);
  return bytes + header + values;
}

std::string npy_file_of(const std::string& descr, const std::string& shape, const std::string& values = "") {
  return npy_file("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}\n", values);
}

/// Does both halves of numpy_files.py for one dtype.
template <class T>
void exchange_with_numpy(const fs::path& folder) {
  const std::array<std::pair<std::string, Shape>, 4> shapes{
      {{"scalar", {}}, {"empty", {3, 0}}, {"vector", {5}}, {"block", {2, 3, 4}}}};
  for (const auto& [name, shape] : shapes) {
    std::vector<T> values;
    values.reserve(shape.count());
    for (int i = 0; i < shape.count(); ++i)
      values.push_back(static_cast<T>(std::same_as<T, bool> ? i % 2 : i + 7));
    const std::string stem = std::string{to_string(dtype_of<T>)} + "_" + name;
    for (int layout = 0; layout < 12; ++layout) {
      const Tensor loaded = load_npy(folder / (stem + "_" + std::to_string(layout) + ".npy"));
      const bool is_right =
          loaded.dtype() == dtype_of<T> && loaded.shape() == shape && loaded.to_vector<T>() == values;
      CHECK_MESSAGE(is_right, stem, " in layout ", layout);
    }
    save_npy(folder / (stem + ".npy"), tensor(values, shape));
  }
}

TEST_CASE_FIXTURE(InFolder, "clkit reads each version, dtype and order that NumPy writes, and NumPy its") {
  REQUIRE(run_numpy("write") == 0);
  [&]<class... T>(T...) { (exchange_with_numpy<T>(folder.path()), ...); }(
      bool{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{},
      std::uint32_t{}, std::uint64_t{}, half{}, float{}, double{});
  CHECK(run_numpy("check") == 0);
}

TEST_CASE_FIXTURE(InFolder, "a file of many pieces comes back whole") {
  const Ints values = iota(5'000'003);
  save_npy(path, tensor(values));
  CHECK(load_npy(path).to_vector<int>() == values);
}

TEST_CASE_FIXTURE(InFolder, "the longest shape is saved and loaded") {
  const Shape shape{std::vector(Shape::max_rank, 1)};
  save_npy(path, tensor<int>({5}, shape));
  CHECK(load_npy(path).shape() == shape);
}

TEST_CASE_FIXTURE(InFolder, "headers from other writers are understood") {
  const std::string plain = npy_file_of("'|u1'", "(2,)", "ab");
  for (const std::string& file :
       {npy_file(R"({"shape":(2,),"fortran_order":True,"descr":"u1"})", "ab"),
        npy_file(" { 'descr' : '=u1' ,\n\t'shape' : ( 2L , ) , 'fortran_order' : False , } \n", "ab"),
        npy_file_of("'<u1'", "(2,)" + std::string(100'000, ' '), "ab"), plain + plain}) {
    CHECK(load(file).to_vector<std::uint8_t>() == Bytes{'a', 'b'});
  }
  CHECK(to_buffer<bool>(load(npy_file_of("'|b1'", "(2,)", "\xff\0"s))).as<std::uint8_t>().read(queue) ==
        Bytes{1, 0});
}

TEST_CASE_FIXTURE(InFolder, "a damaged or foreign file is a FormatError that names the path and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1.5,2.5,3.5\n", "not a .npy file"},
      {"PK\3\4 and so on", ".npz"},
      {"\x93NUMPY\4\0\0\0\0\0"s, "version is 4.0"},
      {"\x93NUMPY\1\1\0\0"s, "version is 1.1"},
      {npy_file_of("'<c8'", "()"), "dtype '<c8'"},
      {npy_file_of("'|O'", "()"), "dtype '|O'"},
      {npy_file_of("'<f16'", "()"), "dtype '<f16'"},
      {npy_file_of("''", "()"), "dtype ''"},
      {npy_file_of("'\x1b[2J'", "()"), "dtype '?[2J'"},
      {npy_file_of("[('a', '<f4')]", "()"), "structured"},
      {npy_file_of("'<f4'", "(-1,)"), "negative"},
      {npy_file_of("'<f4'", "(1.5,)"), "expected ')'"},
      {npy_file_of("'<f4'", "(,)"), "an extent"},
      {npy_file_of("'<f4'", "(99999999999999999999,)"), "an extent"},
      {npy_file_of("'<f4'", "(4294967296, 4294967296)"), "more than 2^58"},
      {npy_file_of("'<f4'", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)", "abcd"), "more than 16 axes"},
      {npy_file_of("'<f4'", "(2,)", "abcd"), "cut short: float32[2] takes 8 bytes, and 4 follow"},
      {npy_file_of("'<f4'", "(1,)", "abcde"), "too long"},
      {npy_file_of("'<f4'", "(), 'shape': ()"), "repeated key 'shape'"},
      {npy_file_of("'<f4'", "(), 'extra': 1"), "key 'extra'"},
      {npy_file_of("'<f4'", "()} {"), "expected its end"},
      {npy_file("{'descr': '<f4', 'shape': ()}"), "no 'fortran_order'"},
      {npy_file("{'fortran_order': 0}"), "True or False"},
      {npy_file("{'descr"), "quoted string"},
  };
  for (const auto& each : cases)
    CHECK_ERROR(load(each.first), FormatError, "load_npy: ", "a.npy", each.second);
}

TEST_CASE_FIXTURE(InFolder, "a file that is cut anywhere is refused, and no changed byte does worse") {
  save_npy(path, tensor<float>({1, 2}));
  const std::string whole = bytes_of(path);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    CHECK_ERROR(load(whole.substr(0, i)), FormatError, "cut short");
    if (i >= whole.size() - 8) continue;
    std::string changed = whole;
    changed[i] = '\xff';
    CHECK_ERROR(load(changed), FormatError, "a.npy");
  }
}

TEST_CASE_FIXTURE(InFolder, "a short file that claims 4 GiB is refused before any allocation") {
  CHECK_ERROR(load("\x93NUMPY\2\0\xff\xff\xff\xff{'descr'"s), FormatError, "4294967295", "limit is 1048576");
  CHECK_ERROR(load(npy_file_of("'<f4'", "(1073741824,)")), FormatError, "4294967296 bytes");
  CHECK(device.stats().peak_bytes == 0);
}

TEST_CASE_FIXTURE(InFolder, "a file that cannot be read or written is named with the system's reason") {
  CHECK_ERROR(load_npy(path), Error, "load_npy: ", path.string(), "No such file");
  CHECK_ERROR(load_npy(folder.path()), Error, folder.path().string(), "directory");
  CHECK_ERROR(save_npy(path / "b.npy", tensor(1)), Error, "save_npy: ", "b.npy", "No such file");
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  CHECK_ERROR(load_npy(path), Error, "cannot read");
  CHECK_ERROR(save_npy(path, tensor(1)), Error, "cannot write");
  CHECK(fs::is_fifo(path));
}

TEST_CASE_FIXTURE(InFolder, "a failed save leaves the old file whole, and no other") {
  save_npy(path, tensor<float>({1, 2}));
  const std::string old = bytes_of(path);
  const Tensor large = stored(5'000'000, 1);

  CHECK_ERROR(save_npy(path, tensor(bfloat16{1})), FormatError, "a.npy", "bfloat16");
  CHECK_ERROR(save_npy(path, Tensor{}), ReleasedError, "save_npy");
  {
    const FaultScope faults{{.enqueue = {.nth = 2, .times = always, .code = CL_INVALID_OPERATION}}};
    CHECK_THROWS_AS(save_npy(path, large), CLError);
  }
  {
    const FileSizeLimit full_disk{1 << 20};
    CHECK_ERROR(save_npy(path, large), Error, "a.npy", "too large");
  }

  CHECK(bytes_of(path) == old);
  CHECK(std::distance(fs::directory_iterator{folder.path()}, {}) == 1);
}

}  // namespace
}  // namespace clkit::test
