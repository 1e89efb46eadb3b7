# `make test-threads` runs the tests of the threaded search under ThreadSanitizer. It builds only what they use.
THREAD_TESTS := tests/refine/threads_test tests/refine/store_test
