#ifndef TR2_READ_SERVICE_H
#define TR2_READ_SERVICE_H

#include "trace2/read/model.h"

/*
 * On a server without a forge, the root of a command is a front: git-shell,
 * git-http-backend, or a connection of git-daemon. Its name is the same for
 * all requests, and it may never enter a repository. What the client asked for
 * is the service that it runs: upload-pack, receive-pack or upload-archive.
 *
 * A web server may also end the backend as soon as it has the whole answer.
 * lighttpd does so with most requests, by SIGTERM, and none of those has failed.
 */

/*
 * Set `service`, `service_repo` and `put_away` in the command, and `put_away`
 * in its processes. Call it after tr2_link_finish().
 */
void tr2_service_find(struct tr2_command *command);

/* Whether a web server has ended the backend without a good answer from it. */
bool tr2_service_was_cut_short(const struct tr2_command *command);

/*
 * How the request went, for people. That is the outcome of the command, unless
 * a web server has ended its backend: after the answer it is "ok", and after
 * the service had failed it is that of the service.
 */
enum tr2_outcome tr2_service_outcome(const struct tr2_command *command);

/*
 * The hook that has refused a push in this command, or NULL. Git ends well after
 * that, so the outcome may be "ok", though its user sees a failure.
 */
const struct tr2_node *tr2_service_refusal(const struct tr2_command *command);

/* The process that a front has handed its request to, or NULL. */
struct tr2_process *tr2_service_behind(const struct tr2_process *front);

#endif /* TR2_READ_SERVICE_H */
