clkit_add_test(compiler
  SOURCES host_array.cpp random_program.cpp random_program_test.cpp
  LIBRARIES clkit::clkit
  ARGUMENTS --test-suite-exclude=soak)
clkit_add_gpu_run(compiler --test-suite-exclude=soak)
