#ifndef TR2_READ_ADDRESS_H
#define TR2_READ_ADDRESS_H

/*
 * Servers spell the address of a client in many ways, and most add a port that
 * is another for each connection. To be grouped, all must come to the same:
 *
 *   192.0.2.7:51234                    Gitaly      192.0.2.7
 *   192.0.2.7 51234 192.0.2.1 22       sshd        192.0.2.7
 *   ::ffff:192.0.2.7                   lighttpd    192.0.2.7
 *   [2001:db8::7]                      git daemon  2001:db8::7
 *   [2001:db8::7]:51234                Gitaly      2001:db8::7
 */

/* Narrow the `*len` bytes at `*text`, which need no NUL, to the address. */
void tr2_address_trim(const char **text, size_t *len);

#endif /* TR2_READ_ADDRESS_H */
