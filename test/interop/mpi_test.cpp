// Every rank runs every case. There are three ranks, so that a majority and an odd one out exist.

#include <clkit/interop/mpi.hpp>

#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "tensor/fixture.hpp"

namespace {

/// The bytes of each message, as MPI's profiling interface shows them.
std::vector<std::size_t>& messages() {
  static std::vector<std::size_t> sizes;
  return sizes;
}

void note_message(int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  messages().push_back(static_cast<std::size_t>(count) * size);
}

}  // namespace

int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  note_message(count, datatype);
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  note_message(count, datatype);
  return PMPI_Bcast(buffer, count, datatype, root, comm);
}

int MPI_Allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
                  MPI_Datatype recvtype, MPI_Comm comm) {
  note_message(recvcount, recvtype);
  return PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

namespace clkit::test {
namespace {

using Sizes = std::vector<std::size_t>;
constexpr std::size_t agreement_bytes = 24;
constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Starts MPI for the first case that asks, and ends it with the process.
int own_rank() {
  static const struct Mpi {
    Mpi() { MPI_Init(nullptr, nullptr); }
    ~Mpi() { MPI_Finalize(); }
  } mpi;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

struct OnRank {
  int rank = own_rank();
  Tensor x = tensor<float>({static_cast<float>(rank), 10});

  void check_still_in_step() const { CHECK(floats(all_reduce(x)) == Floats{3, 30}); }

  /// Only rank 1 is at fault: it gets an `Own`, and the others get its message.
  template <class Own>
  void check_rank_1_fails(const auto& call, std::string_view reason) const {
    if (rank == 1) {
      CHECK_ERROR(call(), Own, reason);
    } else {
      CHECK_ERROR(call(), Error, "rank 1 failed", reason);
    }
  }
};

Sizes messages_of(const auto& call) {
  messages().clear();
  static_cast<void>(call());
  return messages();
}

TEST_CASE("a call before MPI_Init is an error, and does not end the process") {
  CHECK_ERROR(all_gather(tensor(1)), Error, "all_gather: call it between MPI_Init and MPI_Finalize");
}

/// Arithmetic as tensors do it: integers wrap around, and 16-bit floats are computed in float.
template <class T>
T combined(const std::array<T, 3>& values, ReduceOp op) {
  if (op == ReduceOp::min) return *std::min_element(values.begin(), values.end());
  if (op == ReduceOp::max) return *std::max_element(values.begin(), values.end());
  using Wide = std::conditional_t<std::integral<T>, std::uint64_t, double>;
  const auto at = [&](int rank) { return static_cast<Wide>(+values.at(rank)); };
  return static_cast<T>(op == ReduceOp::prod ? at(0) * at(1) * at(2) : at(0) + at(1) + at(2));
}

/// Every choice of one of four values for each rank: enough elements for MPI's vectorised loops.
template <class T>
void check_reductions(const std::array<T, 4>& pool) {
  const auto of_rank = [&](int rank, int i) { return pool.at((i >> (2 * rank)) % 4); };
  std::vector<T> own(64);
  for (int i = 0; i < 64; ++i) own[i] = of_rank(own_rank(), i);
  for (const ReduceOp op : {ReduceOp::sum, ReduceOp::prod, ReduceOp::min, ReduceOp::max}) {
    std::vector<T> expected(64);
    for (int i = 0; i < 64; ++i) expected[i] = combined<T>({of_rank(0, i), of_rank(1, i), of_rank(2, i)}, op);
    const Tensor result = all_reduce(tensor(own, {8, 8}), op);
    INFO(result.dtype(), ", op ", static_cast<int>(op));
    CHECK(result.dtype() == dtype_of<T>);
    CHECK(result.shape() == Shape{8, 8});
    CHECK((result.to_vector<T>() == expected));
  }
}

template <class... T>
void check_integer_reductions() {
  (check_reductions<T>({std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max(), T{1}, T{100}}), ...);
}

template <class... T>
void check_floating_reductions() {
  (check_reductions<T>({static_cast<T>(-2.5), static_cast<T>(-0.5), static_cast<T>(1), static_cast<T>(3)}),
   ...);
}

TEST_CASE("all_reduce combines every dtype as the elementwise ops do") {
  check_reductions<bool>({false, true, true, false});
  check_integer_reductions<std::int8_t, std::int16_t, std::int32_t, std::int64_t>();
  check_integer_reductions<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>();
  check_floating_reductions<half, bfloat16, float, double>();
}

TEST_CASE_FIXTURE(OnRank, "16-bit floats are rounded once, and their mean does not overflow") {
  CHECK(all_reduce(tensor(half{rank == 0 ? 2048.0 : 1.0})).item<float>() == 2050);
  CHECK(all_reduce(tensor(bfloat16{rank == 0 ? 256.0 : 1.0})).item<float>() == 258);
  CHECK(all_reduce(tensor(half{60000.0}), ReduceOp::mean).item<float>() == 60000);
  CHECK(floats(all_reduce(x, ReduceOp::mean)) == Floats{1, 10});
}

TEST_CASE_FIXTURE(OnRank, "a NaN on any rank is the minimum and the maximum on all") {
  std::vector<double> values{1, 2, 3, -std::numeric_limits<double>::infinity()};
  values[rank] = rank == 1 ? -std::nan("") : std::nan("");
  const std::vector<half> halves(values.begin(), values.end());
  for (const ReduceOp op : {ReduceOp::min, ReduceOp::max}) {
    for (const Tensor& leaf : all_reduce(std::vector{tensor(values), tensor(halves)}, op)) {
      const std::vector<double> result = leaf.to_vector<double>();
      CHECK((std::isnan(result[0]) && std::isnan(result[1]) && std::isnan(result[2])));
      CHECK(result[3] == values[3]);
    }
  }
}

TEST_CASE_FIXTURE(OnRank, "trees keep their structure, dtypes and devices, with empty leaves too") {
  const Device other{default_context().create_queue()};
  const std::map<std::string, Tensor> tree{{"flag", tensor(rank == 2)},
                                           {"none", tensor(Floats{}, {0, 5})},
                                           {"wide", tensor<std::int64_t>({rank, -rank}, other)},
                                           {"x", x}};
  const auto gathered = all_gather(tree);
  CHECK((gathered.at("flag").to_vector<bool>() == std::vector{false, false, true}));
  CHECK(gathered.at("none").shape() == Shape{3, 0, 5});
  CHECK(gathered.at("wide").to_vector<int>() == Ints{0, 0, 1, -1, 2, -2});
  CHECK(gathered.at("wide").device() == other);
  CHECK(gathered.at("x").shape() == Shape{3, 2});
  CHECK(floats(gathered.at("x")) == Floats{0, 10, 1, 10, 2, 10});

  const auto last = broadcast(tree, 2);
  CHECK(last.at("flag").item<bool>());
  CHECK(last.at("wide").to_vector<int>() == Ints{2, -2});
  CHECK(floats(last.at("x")) == Floats{2, 10});

  const auto total = all_reduce(tree);
  CHECK(total.at("none").shape() == Shape{0, 5});
  CHECK(total.at("wide").to_vector<int>() == Ints{3, -3});
  CHECK(floats(x) == Floats{static_cast<float>(rank), 10});
  CHECK(all_reduce(std::vector<Tensor>{}).empty());
}

TEST_CASE_FIXTURE(OnRank, "small leaves travel in one message, between two that keep the ranks in step") {
  std::vector<Tensor> leaves(99, x);
  leaves.push_back(tensor(half{1.0}));
  CHECK(messages_of([&] { return all_reduce(leaves); }) == Sizes{agreement_bytes, 796, agreement_bytes});
  CHECK(messages_of([&] { return broadcast(leaves); }) == Sizes{agreement_bytes, 794, agreement_bytes});
  CHECK(messages_of([&] { return all_gather(leaves); }) == Sizes{agreement_bytes, 794, agreement_bytes});
}

TEST_CASE_FIXTURE(OnRank,
                  "a large leaf is cut into messages of 16 MiB, which it shares with its neighbours") {
  const auto ramp = [](int first, int step) {
    std::vector<std::int32_t> values(4 * mebibyte + 3);
    for (std::int32_t* value = values.data(); value != values.data() + 4 * mebibyte + 3; first += step)
      *value++ = first;
    return values;
  };
  const std::vector tree{tensor(std::int8_t{1}), tensor(ramp(rank, 1)), tensor(std::int16_t{2})};
  messages().clear();
  const std::vector<Tensor> total = all_reduce(tree);
  CHECK(messages() == Sizes{agreement_bytes, 16 * mebibyte, 20, agreement_bytes});
  CHECK((total[1].to_vector<std::int32_t>() == ramp(3, 3)));
  CHECK(total[2].item<int>() == 6);
  CHECK((broadcast(tree, 1)[1].to_vector<std::int32_t>() == ramp(1, 1)));

  std::vector<std::int32_t> rows;
  for (const auto& row : {ramp(0, 1), ramp(1, 1), ramp(2, 1)}) rows.append_range(row);
  CHECK((all_gather(tree)[1].to_vector<std::int32_t>() == rows));
}

TEST_CASE_FIXTURE(OnRank, "ranks that disagree all learn how, and stay in step") {
  const bool is_odd = rank == 2;
  CHECK_ERROR(all_reduce(std::pair{x, is_odd ? tensor<float>({1, 2}, {2, 1}) : x}), ShapeError,
              "all_reduce: the ranks disagree: rank 0 has leaf 1 as float32[2], and rank 2 has leaf 1 as "
              "float32[2, 1]");
  CHECK_ERROR(all_gather(is_odd ? tensor({1, 2}) : x), TypeError, "float32[2]",
              "rank 2 has leaf 0 as int32[2]");
  CHECK_ERROR(broadcast(std::vector(rank, x)), ShapeError, "rank 0 has 0 tensors", "rank 1 has 1 tensors");
  CHECK_ERROR(all_reduce(std::map<std::string, Tensor>{{is_odd ? "b" : "a", x}}), ShapeError, "'a'", "'b'");
  CHECK_ERROR(is_odd ? all_gather(x) : all_reduce(x), Error, "all_reduce by sum", "rank 2 has all_gather");
  CHECK_ERROR(all_reduce(x, is_odd ? ReduceOp::max : ReduceOp::min), Error, "by min", "by max");
  CHECK_ERROR(broadcast(x, rank), Error, "from rank 0", "from rank 1");
  check_still_in_step();
}

TEST_CASE_FIXTURE(OnRank, "a call that no rank can make is refused on all") {
  CHECK_ERROR(all_reduce(tensor(1), ReduceOp::mean), TypeError, "int32[] cannot hold a mean");
  CHECK_ERROR(broadcast(x, 3), RangeError, "the root is 3, and there are 3 ranks");
  CHECK_ERROR(all_gather(tensor(Floats{1}, Ints(16, 1))), ShapeError, "no room for another axis");
  CHECK_ERROR(all_gather(x, MPI_COMM_NULL), Error, "MPI_COMM_NULL");
  CHECK_ERROR(jit([](const Tensor& t) { return all_reduce(t); })(x), CaptureError, "all_reduce: ");
  check_still_in_step();
}

TEST_CASE_FIXTURE(OnRank, "one rank's closed, spoiled or traced tensor is an error on every rank") {
  const Tensor closed = tensor<float>({1, 2});
  if (rank == 1) closed.close();
  check_rank_1_fails<ReleasedError>([&] { return broadcast(closed); }, "closed");
  const Tensor spoiled = take(x, tensor({0, rank == 1 ? 7 : 1}));
  check_rank_1_fails<RangeError>([&] { return all_gather(spoiled); }, "index 7");
  const auto reduce = [](const Tensor& t) { return all_reduce(t); };
  check_rank_1_fails<CaptureError>([&] { return rank == 1 ? jit(reduce)(x) : reduce(x); }, "traced function");
  check_still_in_step();
}

TEST_CASE_FIXTURE(OnRank, "so is one rank's lack of memory, or a transfer that fails halfway") {
  if (rank == 1) default_device().set_memory_limit(0);
  check_rank_1_fails<OutOfMemory>([&] { return all_reduce(x); }, "allowed");
  default_device().set_memory_limit(std::nullopt);
  for (const std::size_t nth : {1, 2}) {  // the download, and then the upload
    const FaultScope faults{{.enqueue = {.nth = rank == 1 ? nth : 0, .code = CL_INVALID_OPERATION}}};
    check_rank_1_fails<CLError>([&] { return all_reduce(x); }, "CL_INVALID_OPERATION");
  }
  check_still_in_step();
}

TEST_CASE_FIXTURE(OnRank, "a communicator chooses the ranks") {
  MPI_Comm same_parity = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &same_parity);
  CHECK(floats(all_reduce(x, ReduceOp::sum, same_parity)) == (rank == 1 ? Floats{1, 10} : Floats{2, 20}));
  CHECK(all_gather(x, same_parity).shape() == Shape{rank == 1 ? 1 : 2, 2});
  CHECK(floats(broadcast(x, 0, same_parity))[0] == static_cast<float>(rank % 2));
  MPI_Comm_free(&same_parity);
}

TEST_CASE_FIXTURE(OnRank, "more than 2^31 elements arrive" * ON_REQUEST("soak")) {
  const std::int64_t count = (std::int64_t{1} << 31U) + 5;
  const auto pattern = [](std::int64_t length, int add) {
    return astype(arange(length, DType::int64) % 251 + add, DType::uint8);
  };
  if (default_device().cl_device().max_allocation_size() < static_cast<std::size_t>(count)) {
    MESSAGE("the device holds no tensor of that size");
    return;
  }
  default_device().set_cache_limit(0);
  CHECK(all(broadcast(pattern(count, rank), 2) == pattern(count, 2)).item<bool>());
  CHECK(all(all_reduce(pattern(count, rank), ReduceOp::max) == pattern(count, 2)).item<bool>());
  CHECK(all(all_gather(pattern(count / 3 + 1, rank))[2] == pattern(count / 3 + 1, 2)).item<bool>());
}

}  // namespace
}  // namespace clkit::test
