clkit_add_test(ops
  SOURCES
    creation_test.cpp
    derivative_test.cpp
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
  LIBRARIES clkit::clkit
  OCLGRIND "--test-case=an index out of range*,tensors of indices*")
target_compile_definitions(ops_test PRIVATE
  CLKIT_PYTHON="${CLKIT_PYTHON}" CLKIT_NUMPY_REFERENCE="${CMAKE_CURRENT_SOURCE_DIR}/reference.py")
# These are the ops for which the schedule matters most. The soak runs them all.
clkit_add_gpu_run(ops --source-file=*linalg_test*,*nn_test*,*manipulation_test*,*searching_test*)
clkit_add_suite(ops soak SOAK)
clkit_add_run(ops_soak_as_gpu SOAK COMMAND ops_test --no-skip PRINTS "test cases: +[1-9]" AS_GPU)
