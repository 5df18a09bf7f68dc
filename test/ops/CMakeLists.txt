clkit_add_test(ops
  SOURCES
    creation_test.cpp
    dtype_test.cpp
    elementwise_test.cpp
    indexing_test.cpp
    linalg_test.cpp
    manipulation_test.cpp
    nn_test.cpp
    numpy.cpp
    random_test.cpp
    searching_test.cpp
    statistics_test.cpp
  LIBRARIES clkit::clkit)
target_compile_definitions(ops_test PRIVATE
  CLKIT_PYTHON="${CLKIT_PYTHON}" CLKIT_NUMPY_REFERENCE="${CMAKE_CURRENT_SOURCE_DIR}/reference.py")
clkit_add_gpu_run(ops)
