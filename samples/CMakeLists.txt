# One short program a topic. CTest runs each and checks what it prints.
