#ifndef TR2_READ_CLIENT_H
#define TR2_READ_CLIENT_H

#include "trace2/read/model.h"

/*
 * Who asked for a command, and from where. Gitaly has that in its log. Other
 * servers put it into Git's environment, each under a name of its own, and a
 * trace has those variables that trace2.envVars lists.
 */

/* What to list there, for messages. */
#define TR2_CLIENT_USER_VARIABLES    "GL_USER, REMOTE_USER or GITEA_PUSHER_NAME"
#define TR2_CLIENT_ADDRESS_VARIABLES "SSH_CONNECTION or REMOTE_ADDR"

/*
 * Set `command->request`, if the variables add to what the server's log says.
 * Call it after tr2_link_finish().
 */
void tr2_client_find(struct tr2_command *command);

#endif /* TR2_READ_CLIENT_H */
