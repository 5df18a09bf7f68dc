clkit_add_test(algorithms
  SOURCES cumulative_test.cpp scatter_test.cpp sorting_test.cpp
  LIBRARIES clkit::clkit
  OCLGRIND --test-suite=small)
