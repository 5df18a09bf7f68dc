#include "compiler/random_program.hpp"

#include <clkit/clkit.hpp>

#include <cstdlib>

#include "support/checks.hpp"

namespace clkit::test {
namespace {

/// Checks the programs of the seeds [first, first + count), as plain code and under jit.
void check_random_programs(unsigned first, unsigned count, std::int64_t most_elements) {
  const Device device = default_device();
  for (unsigned seed = first; seed < first + count; ++seed) {
    const RandomProgram program{seed, most_elements};
    INFO("seed ", seed, program.listing());
    const auto run = [&](const std::vector<Tensor>& inputs) { return program.run(inputs); };
    const std::vector<Tensor> inputs = program.upload_inputs(device);
    for (const std::string mode : {"plain", "jit"}) {
      const std::vector<Tensor> results = mode == "plain" ? run(inputs) : jit(run)(inputs);
      for (std::size_t i = 0; i < results.size(); ++i) {
        const std::string difference = program.steps[program.outputs[i]].value.difference(results[i]);
        INFO(mode, ", step ", program.outputs[i], ": ", difference);
        CHECK(difference.empty());
      }
    }
  }
}

TEST_CASE("small random programs agree with the host") { check_random_programs(0, 8, 600); }

TEST_CASE("large random programs agree with the host") { check_random_programs(100, 8, 150'000); }

TEST_CASE("many more random programs agree with the host" * ON_REQUEST("soak")) {
  const char* first = std::getenv("CLKIT_TEST_SEED");
  unsigned seed = first ? static_cast<unsigned>(std::stoul(first)) : 1000;
  for (const std::int64_t most_elements : {300, 5000, 400'000})
    check_random_programs(seed += 100, 40, most_elements);
}

}  // namespace
}  // namespace clkit::test
