clkit_add_test(transforms
  SOURCES
    workload_test.cpp
  LIBRARIES clkit::clkit)
clkit_add_gpu_run(transforms)
