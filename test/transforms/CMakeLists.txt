clkit_add_test(transforms
  SOURCES
    autodiff_test.cpp
    control_flow_test.cpp
    custom_test.cpp
    jit_test.cpp
    rules_test.cpp
    vmap_test.cpp
    workload_test.cpp
  LIBRARIES clkit::clkit
  OCLGRIND --test-suite=small)
target_include_directories(transforms_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
# The transforms themselves know nothing of schedules, but loops and users' ops do.
clkit_add_gpu_run(transforms --test-suite=small)
clkit_add_run(transforms_all_as_gpu SOAK COMMAND transforms_test AS_GPU)
clkit_add_suite(transforms soak SOAK)
