clkit_add_test(cl
  SOURCES buffer_test.cpp fixture.cpp)
