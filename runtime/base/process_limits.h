/* The bytes of memory that the system allows this process; infinite where it sets no limit. */
#ifndef LT_RUNTIME_BASE_PROCESS_LIMITS_H
#define LT_RUNTIME_BASE_PROCESS_LIMITS_H

/* The number that one of the system's files starts with; infinite where there is none. */
double lt_number_in_file(const char *path);

/* What `ulimit -v` leaves. */
double lt_free_address_space(void);

/* That of a batch job or a container: the least of the process's control group and those above it. They are
 * listed in the file `groups`, and mounted at `root`. */
double lt_control_group_limit(const char *groups, const char *root);

#endif
