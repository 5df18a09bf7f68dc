#include <algorithm>
#include <cstdlib>

#include "cl/exit.hpp"
#include "cl/program_state.hpp"
#include "cl/retry.hpp"
#include "cl/source.hpp"
#include "cl/source_positions.hpp"
#include "support/files.hpp"
#include "support/lru_cache.hpp"

namespace clkit {
namespace detail {
namespace {

constexpr std::string_view keep_signatures = "-cl-kernel-arg-info";

std::string build_log_of(const cl::Program& program, const ContextState& context) {
  return join(context.devices, "\n", [&](const auto& device) {
    std::string log;
    program.getBuildInfo(device->device, CL_PROGRAM_BUILD_LOG, &log);
    log.erase(log.find_last_not_of(" \n") + 1);
    return log;
  });
}

cl::Program compile(std::string_view call, const ContextState& context, const std::string& code,
                    const std::string& flags) {
  cl_int status = CL_SUCCESS;
  cl::Program program{context.context, code, false, &status};
  check(status, call);
  status = clBuildProgram(program(), 0, nullptr, flags.c_str(), nullptr, nullptr);
  // NVIDIA's compiler writes signatures that its own assembler rejects, if a kernel has no parameters.
  if (status == CL_BUILD_PROGRAM_FAILURE && flags.starts_with(keep_signatures) &&
      build_log_of(program, context).contains("ptxas")) {
    return compile(call, context, code, flags.substr(keep_signatures.size()));
  }
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
    throw BuildError{text("{}: the build for '{}' with the flags '{}' failed with {}:\n{}", call,
                          context.devices.front()->name, flags, describe_code(status),
                          restore_positions(build_log_of(program, context), code))};
  }
  check(status, call);
  return program;
}

std::shared_ptr<ProgramState> build_from_source(std::string_view call,
                                                const std::shared_ptr<ContextState>& context,
                                                const std::string& code, const std::string& flags) {
  auto state =
      std::make_shared<ProgramState>(context, compile(call, *context, code, flags), ProgramOrigin::source);
  state->log = restore_positions(build_log_of(state->program, *context), code);
  state->signatures = read_signatures(state->program, call);
  resolve_value_types(state->signatures, context->devices.front()->device,
                      [&](const std::string& probes) -> std::optional<cl::Program> {
                        try {
                          return compile(call, *context, code + probes, flags + " -w");
                        } catch (const BuildError&) {
                          return std::nullopt;
                        }
                      });
  return state;
}

std::shared_ptr<ProgramState> build_from_cache(const std::shared_ptr<ContextState>& context,
                                               const CacheSlot& slot, const std::string& flags) {
  std::optional<CachedProgram> cached = slot.load();
  if (!cached) return nullptr;
  std::vector<cl::Device> devices;
  for (const auto& device : context->devices) devices.push_back(device->device);
  cl_int code = CL_SUCCESS;
  cl::Program program{context->context, devices, cached->binaries, nullptr, &code};
  if (code != CL_SUCCESS ||
      clBuildProgram(program(), 0, nullptr, flags.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    return nullptr;
  }
  auto state = std::make_shared<ProgramState>(context, std::move(program), ProgramOrigin::disk_cache);
  state->signatures = std::move(cached->signatures);
  state->log = std::move(cached->log);
  return state;
}

std::string cache_key(const ContextState& context, const std::string& code, const std::string& flags) {
  const std::string devices = join(context.devices, "\n", [](const auto& device) {
    return text("{}\n{}\n{}\n{}\n{}", device->platform_version, device->name, device->version,
                device->driver_version, device->extensions);
  });
  return text("{}\n{} {}\n{}", devices, flags.size(), flags, code);
}

// PoCL makes machine code at a launch, or when it is asked for a binary. Asking at once would double the time
// to the first result, and the binary would lack the code for the launches.
bool compiles_at_launch(const ContextState& context) { return context.devices.front()->is_pocl(); }

// Under a limit on address space, PoCL crashes or hangs where it should report that it got no memory.
bool host_has_room(std::size_t mebibytes) {
  void* volatile room = std::malloc(mebibytes << 20U);  // volatile, or the compiler drops the call
  const bool has_room = room != nullptr;
  std::free(room);
  return has_room;
}

void make_room_for_compiler(std::string_view call, ContextState& context) {
  // A context's first build loads the compiler's library.
  const std::size_t mebibytes = context.has_compiled ? 32 : 192;
  retry(context, call, mebibytes << 20U, [&] {
    if (!host_has_room(mebibytes)) throw OutOfMemory{"the host has no room for the driver's compiler"};
  });
  context.has_compiled = true;
}

CLProgram build_program(std::string_view call, const CLContext& handle, std::string_view code,
                        const std::filesystem::path& file, const BuildOptions& options) {
  const auto context = state_of(handle, call);
  const Source source = assemble_source(call, code, file, options);
  const std::string flags = std::string{keep_signatures} + (options.flags.empty() ? "" : ' ' + options.flags);

  std::optional<CacheSlot> slot;
  if (const auto folder = cache_folder();
      folder && options.cache == DiskCache::on && source.is_self_contained) {
    slot.emplace(*folder, cache_key(*context, source.code, flags));
    if (auto state = build_from_cache(context, *slot, flags))
      return Access::wrap<CLProgram>(std::move(state));
  }
  make_room_for_compiler(call, *context);
  auto state = build_from_source(call, context, source.code, flags);
  finish_work_at_exit();
  state->unsaved = std::move(slot);
  if (compiles_at_launch(*context)) {
    state->saves_when_idle = source.code.contains("reqd_work_group_size");
    context->unsaved_programs.add(state);
  } else {
    state->save();
  }
  return Access::wrap<CLProgram>(std::move(state));
}

// The signatures of a second build of an application's program, if its source is at hand and still builds.
Signatures rebuilt_signatures(std::string_view call, const std::shared_ptr<ContextState>& context,
                              const cl::Program& program) {
  // An application may adopt a kernel for each call, and hold nothing of clkit's in between.
  static auto& mutex = *new std::mutex;
  static auto& known = *new LruCache<std::string, Signatures>{64};

  const auto code = query<std::string>(program, CL_PROGRAM_SOURCE, call);
  if (code.empty()) return {};
  std::string options;
  program.getBuildInfo(context->devices.front()->device, CL_PROGRAM_BUILD_OPTIONS, &options);
  const std::string flags = text("{} -w {}", keep_signatures, options);
  const std::string key = cache_key(*context, code, flags);
  {
    const std::scoped_lock lock{mutex};
    if (const Signatures* signatures = known.find(key)) return *signatures;
  }
  Signatures signatures;
  try {
    signatures = build_from_source(call, context, code, flags)->signatures;
  } catch (const BuildError&) {
    signatures.clear();  // The application's own build stands, with the checks that it allows.
  }
  const std::scoped_lock lock{mutex};
  return known.insert(key, std::move(signatures));
}

std::shared_ptr<ProgramState> program_of(const CLProgram& program, std::string_view call) {
  return Access::pin<ProgramState>(program, call);
}

}  // namespace

void ProgramState::learn_missing_types(std::string_view call) {
  const auto is_missing = [](const Parameter& parameter) {
    return parameter.kind == Parameter::Kind::unknown ||
           (parameter.kind == Parameter::Kind::value && !parameter.type);
  };
  const auto has_gap = [&](const auto& entry) { return std::ranges::any_of(entry.second, is_missing); };
  if (std::ranges::none_of(signatures, has_gap)) return;
  for (auto& [name, rebuilt] : rebuilt_signatures(call, context, program)) {
    const auto own = signatures.find(name);
    if (own != signatures.end() && own->second.size() == rebuilt.size()) own->second = std::move(rebuilt);
  }
}

void ProgramState::save() noexcept {
  const std::optional<CacheSlot> slot = std::exchange(unsaved, std::nullopt);
  // PoCL takes 256 MiB to hand out a binary.
  if (!slot || !host_has_room(320)) return;
  if (saves_when_idle) context->settle_queues();
  CachedProgram cached{{}, signatures, log};
  if (program.getInfo(CL_PROGRAM_BINARIES, &cached.binaries) != CL_SUCCESS) return;
  if (std::ranges::none_of(cached.binaries, [](const auto& binary) { return binary.empty(); }))
    slot->store(cached);
}

}  // namespace detail

using namespace detail;

CLProgram CLContext::create_program(std::string_view source, const BuildOptions& options) const {
  return build_program("CLContext::create_program", *this, source, {}, options);
}

CLProgram CLContext::create_program(std::string_view source, std::string_view flags) const {
  return create_program(source, BuildOptions{.flags = std::string{flags}});
}

CLProgram CLContext::load_program(const std::filesystem::path& file, const BuildOptions& options) const {
  constexpr std::string_view call = "CLContext::load_program";
  const auto code = read_file(file);
  if (!code) throw Error{text("{}: cannot read '{}'", call, file.string())};
  return build_program(call, *this, *code, file, options);
}

CLProgram CLProgram::adopt(cl_program program) {
  constexpr std::string_view call = "CLProgram::adopt";
  check_not_null(program, call);
  const auto native = retained<cl::Program>(program);
  auto state = std::make_shared<ProgramState>(
      ContextState::of(query<cl_context>(native, CL_PROGRAM_CONTEXT, call)), native, ProgramOrigin::adopted);
  state->log = build_log_of(native, *state->context);
  state->signatures = read_signatures(native, call);
  state->learn_missing_types(call);
  return Access::wrap<CLProgram>(std::move(state));
}

cl_program CLProgram::native() const { return program_of(*this, "CLProgram::native")->program(); }

CLKernel CLProgram::kernel(std::string_view name) const {
  constexpr std::string_view call = "CLProgram::kernel";
  const auto program = program_of(*this, call);
  const auto found = program->signatures.find(name);
  if (found == program->signatures.end()) {
    const std::string names = join(program->signatures, ", ", [](const auto& entry) { return entry.first; });
    throw Error{
        text("{}: there is no kernel '{}'. The program has: {}", call, name, names.empty() ? "none" : names)};
  }
  cl_int code = CL_SUCCESS;
  cl::Kernel kernel{program->program, found->first.c_str(), &code};
  check(code, call);
  return share_kernel(program, std::move(kernel), name, found->second);
}

std::vector<std::string> CLProgram::kernel_names() const {
  const auto program = program_of(*this, "CLProgram::kernel_names");
  std::vector<std::string> names;
  for (const auto& [name, signature] : program->signatures) names.push_back(name);
  return names;
}

std::string CLProgram::build_log() const { return program_of(*this, "CLProgram::build_log")->log; }

ProgramOrigin CLProgram::origin() const { return program_of(*this, "CLProgram::origin")->origin; }

}  // namespace clkit
