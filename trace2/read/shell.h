#ifndef TR2_READ_SHELL_H
#define TR2_READ_SHELL_H

/*
 * Finds the program in a line for the shell, such as an alias or a helper.
 *
 * The name of a child goes into spans and rankings even where its arguments do
 * not. So it must not be taken from what stands before the program: in
 * "URL=https://host/s3cret curl" that would be "s3cret".
 */

/*
 * Return where the first program begins, after any variables, "env", "exec",
 * "cd <folder> &&" and the head of a function. If that cannot be told without
 * being a shell, return "sh".
 */
const char *tr2_shell_program(const char *line);

#endif /* TR2_READ_SHELL_H */
