#include <clkit/detail/small_list.hpp>

#include <algorithm>
#include <random>

#include "tensor/fixture.hpp"

namespace clkit::test {
namespace {

/// Makes the same random changes to two lists and to two vectors. Sizes go to and fro across the lists' room.
template <class T, int N>
void check_against_vector(const auto& make_item) {
  using List = detail::SmallList<T, N>;
  std::mt19937 random{7};
  std::array<List, 2> lists;
  std::array<std::vector<T>, 2> vectors;
  for (int step = 0; step < 5000; ++step) {
    const std::size_t to = random() % 2;
    const std::size_t from = random() % 2;
    switch (random() % 12) {
      case 0:
        vectors[to].resize(random() % (vectors[to].size() + 1));
        lists[to].truncate(static_cast<int>(vectors[to].size()));
        break;
      case 1:
        vectors[to] = vectors[from];
        lists[to] = lists[from];
        break;
      case 2:
        vectors[to] = std::exchange(vectors[from], {});
        lists[to] = std::exchange(lists[from], {});
        break;
      case 3:
        lists[to] = List{vectors[to].data(), vectors[to].size()};
        break;
      case 4:
        if (vectors[to].empty()) break;
        vectors[to].push_back(vectors[to][0]);
        lists[to].push_back(lists[to][0]);
        break;
      default:
        lists[to].emplace_back(vectors[to].emplace_back(make_item(step)));
    }
    REQUIRE(std::ranges::equal(lists[0], vectors[0]));
    REQUIRE(std::ranges::equal(lists[1], vectors[1]));
    REQUIRE((lists[0] == lists[1]) == (vectors[0] == vectors[1]));
  }
}

TEST_CASE("a small list holds what a vector would, and ends each item once") {
  check_against_vector<std::int64_t, 4>([](int step) { return step; });
  check_against_vector<int, 16>([](int step) { return step; });

  const auto numbers = std::make_shared<std::array<int, 7>>();
  check_against_vector<std::shared_ptr<int>, 4>(
      [&](int step) { return std::shared_ptr<int>{numbers, &numbers->at(step % 7)}; });
  CHECK(numbers.use_count() == 1);
}

}  // namespace
}  // namespace clkit::test
