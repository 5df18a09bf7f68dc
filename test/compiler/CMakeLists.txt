clkit_add_test(compiler
  SOURCES host_array.cpp random_program.cpp random_program_test.cpp vector_math_test.cpp
  LIBRARIES clkit::clkit
  OCLGRIND "--test-case=small random*")
clkit_add_gpu_run(compiler)
clkit_add_suite(compiler soak SOAK)
clkit_add_suite(compiler cpu_maths ENVIRONMENT CLKIT_DEVICE=cpu)
clkit_add_suite(compiler cpu_maths_soak SOAK ENVIRONMENT CLKIT_DEVICE=cpu)
