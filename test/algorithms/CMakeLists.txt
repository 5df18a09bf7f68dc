clkit_add_test(algorithms
  SOURCES cumulative_test.cpp scatter_test.cpp sorting_test.cpp
  LIBRARIES clkit::clkit
  OCLGRIND --test-suite=small)
clkit_add_suite(algorithms narrow OCLGRIND ENVIRONMENT CLKIT_TEST_AS_GPU=1)
clkit_add_suite(algorithms soak SOAK)
# PoCL is slow to build kernels with barriers, so the other cases are left to Oclgrind and to real GPUs.
clkit_add_gpu_run(algorithms --test-suite=long)
