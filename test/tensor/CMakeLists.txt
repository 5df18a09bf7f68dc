clkit_add_test(tensor
  SOURCES
    handle_test.cpp
    plain_code_test.cpp
    sharing_test.cpp
  LIBRARIES clkit::clkit)
clkit_add_gpu_run(tensor)
