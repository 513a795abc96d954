#ifndef MPITARE_TESTS_LIBRARY_SCRIPT_H
#define MPITARE_TESTS_LIBRARY_SCRIPT_H

#define PYTHON "/usr/bin/python3"

/* A script written from the format's page must find what the library does. Skips with no Python. */
void assert_the_page_is_enough(const char *table_path);

#endif
