clkit_add_test(tensor
  SOURCES
    handle_test.cpp
    plain_code_test.cpp
    scope_test.cpp
    sharing_test.cpp
    small_list_test.cpp
  LIBRARIES clkit::clkit)
clkit_add_gpu_run(tensor)
if(NOT CLKIT_SANITIZER)
  clkit_add_suite(tensor large)
endif()
clkit_add_run(tensor_large_as_gpu SOAK COMMAND tensor_test --no-skip --test-suite=large
  PRINTS "test cases: +1 " AS_GPU)

if(NOT CLKIT_SANITIZER)
  clkit_add_run(compile_errors
    COMMAND sh -c "! \"$@\" 2>&1" sh "${CMAKE_CXX_COMPILER}" -std=c++23 -fsyntax-only "-I${PROJECT_SOURCE_DIR}/include"
      -idirafter "${OpenCL_INCLUDE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp"
    PRINTS "write x = slice_update" "pass a Tensor as to_buffer" "a struct needs members"
      "a loop's index as a Tensor" "Read values outside it")
endif()
