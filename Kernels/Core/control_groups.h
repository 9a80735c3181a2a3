/* The limits that Linux puts on a container or a batch job, in either version of control groups. */
#ifndef ARETE_CONTROL_GROUPS_H
#define ARETE_CONTROL_GROUPS_H

/* The number after `key` at the start of a line, or NaN. */
double number_in_file(const char *folder, const char *name, const char *key);

/* Both are infinite without a limit. `root` is "" but in tests: the folder that holds proc and sys.
 */
double memory_left_in_groups(const char *root);
double cores_allowed_in_groups(const char *root);

#endif
