// What needs a process of its own: `cl_scenarios NAME`. See process_test.cpp.

#include <sys/resource.h>
#include <unistd.h>

#include <clkit/cl.hpp>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <thread>

namespace {

using namespace clkit;

constexpr std::string_view source = "kernel void increment(global int* x) { x[get_global_id(0)] += 1; }";

struct Work {
  CLContext context = create_best_context();
  CLQueue queue = context.create_queue();
  CLBuffer<int> buffer = context.create_buffer<int>(Usage::input_output, 1024);
  CLProgram program = context.create_program(source);

  void start() const {
    program.kernel("increment").launch(queue, {buffer.size()}, buffer);
    queue.flush();
  }
};

void require(bool is_true, const char* what) {
  if (!is_true) throw Error{what};
}

// Constructed before main and before any driver is loaded, so destroyed after all of a driver's statics.
std::optional<Work> global_work;
std::optional<Mapping<int>> global_mapping;
CLUserEvent global_gate;

void exit_with_globals() {
  global_work.emplace().start();
  const CLContext& context = global_work->context;
  global_mapping = context.create_buffer<int>(Usage::input, 4).map(context.create_queue(), MapFlags::write);
}

void exit_behind_user_event() {
  global_work.emplace().start();
  global_gate = global_work->context.create_user_event();
  global_work->queue.barrier(global_gate);
  global_work->start();
}

void exit_never_destroyed() {
  static const Work& work = *new Work;
  work.start();
}

void exit_in_scope() {
  const Work work;
  work.start();
  std::exit(EXIT_SUCCESS);
}

void exit_from_thread() {
  std::thread{[] {
    global_work.emplace().start();
    global_work->queue.finish();
    std::exit(EXIT_SUCCESS);
  }}.join();
}

void print_origin() {
  static const Work work;
  work.start();
  require(work.buffer.read(work.queue) == std::vector(1024, 1), "wrong values");
  std::cout << (work.program.origin() == ProgramOrigin::source ? "source\n" : "disk cache\n");
}

void limit_address_space(std::size_t more_bytes) {
  std::size_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages;
  const rlimit limit{pages * sysconf(_SC_PAGESIZE) + more_bytes, RLIM_INFINITY};
  require(setrlimit(RLIMIT_AS, &limit) == 0, "setrlimit failed");
}

// Takes all of a GPU's memory; on a CPU, all of a limited address space.
void exhaust_memory() {
  const Work work;
  const CLKernel increment = work.program.kernel("increment");
  increment(work.queue, {1024}, work.buffer).wait();
  const bool is_cpu = work.queue.device().type() == DeviceType::cpu;
  const std::size_t bytes = std::size_t{1} << (is_cpu ? 26 : 30);
  if (is_cpu) limit_address_space(5 * bytes + bytes / 2);

  std::vector<CLBuffer<int>> blocks;
  const auto add_block = [&] {
    blocks.push_back(work.context.create_uninitialized_buffer<int>(Usage::input_output, bytes / sizeof(int)));
    blocks.back().fill(work.queue, static_cast<int>(blocks.size()));
  };
  try {
    while (blocks.size() < 1000) add_block();
  } catch (const OutOfMemory& error) {
    std::cout << "after " << blocks.size() << " blocks: " << error.what() << '\n';
  }
  require(blocks.size() >= 2 && blocks.size() < 1000, "the memory did not run out as planned");

  const auto subscription = work.context.on_memory_pressure([&](std::size_t) { blocks.front().release(); });
  add_block();
  require(blocks.front().is_released(), "the callback did not run");
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    increment(work.queue, {1024}, blocks[i]);
    require(
        blocks[i].read(work.queue, 1023, 2) == std::vector{static_cast<int>(i) + 2, static_cast<int>(i) + 1},
        "a block lost its values");
  }
  std::cout << "recovered\n";
}

// Offsets and sizes past 32 bits. A CPU's memory may be small, so there only the buffer's far end is touched.
void use_huge_buffers() {
  const Work work;
  const CLQueue& queue = work.queue;
  const bool is_cpu = queue.device().type() == DeviceType::cpu;
  const std::size_t total =
      std::min(queue.device().max_allocation_size(), (std::size_t{is_cpu ? 2U : 9U} << 30) + 3);
  const std::size_t size = is_cpu ? 1000 : total;
  const auto create = [&] {
    return work.context.create_uninitialized_buffer<char>(Usage::input, total).slice(total - size, size);
  };
  const auto check = [&](const char* step, const CLBuffer<char>& buffer, char value) {
    for (std::size_t i = 0; i < size; i += size / 64) {
      require(buffer.read(queue, size - 1 - i, 1)[0] == value, step);
    }
    std::cout << step << " is right\n";
  };
  const auto buffer = create();
  const auto copy = create();
  buffer.fill(queue, 7);
  check("fill", buffer, 7);
  buffer.copy_to(queue, copy);
  check("copy", copy, 7);
  copy.write_async(queue, 0, std::vector<char>(size, 8));
  check("write", copy, 8);
}

void write_out_of_bounds() {
  const Work work;
  work.program.kernel("increment")(work.queue, {work.buffer.size() + 1}, work.buffer).wait();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string_view, void (*)()> scenarios{
      {"exit_with_locals", [] { Work{}.start(); }},
      {"exit_with_globals", exit_with_globals},
      {"exit_behind_user_event", exit_behind_user_event},
      {"exit_never_destroyed", exit_never_destroyed},
      {"exit_in_scope", exit_in_scope},
      {"exit_from_thread", exit_from_thread},
      {"print_origin", print_origin},
      {"exhaust_memory", exhaust_memory},
      {"use_huge_buffers", use_huge_buffers},
      {"write_out_of_bounds", write_out_of_bounds},
  };
  require(argc == 2 && scenarios.contains(argv[1]), "usage: cl_scenarios NAME");
  scenarios.at(argv[1])();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return EXIT_FAILURE;
}
