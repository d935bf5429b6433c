#include "git-compat-util.h"
#include "trace2/read/address.h"
#include "trace2/read/client.h"
#include "trace2/read/part.h"
#include "trace2/read/service.h"

/* In each list, the first variable that is set counts. */
static const char *const user_variables[] = {
	"GL_USER", /* gitolite */
	"GITEA_PUSHER_NAME",
	"REMOTE_USER", /* a web server, or a line of authorized_keys */
	NULL
};
static const char *const account_variables[] = { "LOGNAME", "USER", NULL };
static const char *const peer_variables[] = { "REMOTE_ADDR", NULL };
static const char *const ssh_variables[] = { "SSH_CONNECTION", "SSH_CLIENT", NULL };

static const char *own_value(const struct tr2_process *process, const char *variable)
{
	for (const struct tr2_param *p = process->params; p; p = p->next)
		if (p->value && *p->value && !strcmp(p->key, variable))
			return p->value;
	return NULL;
}

/* The fronts of stock Git report no variables, but their services do. */
static const char *first_value(const struct tr2_process *root,
			       const char *const *variables)
{
	for (const struct tr2_process *process = root; process;
	     process = tr2_service_behind(process))
		for (size_t i = 0; process->params && variables[i]; i++) {
			const char *value = own_value(process, variables[i]);

			if (value)
				return value;
		}
	return NULL;
}

static const char *copy_address(struct tr2_part *part, const char *text)
{
	size_t len = strlen(text);

	tr2_address_trim(&text, &len);
	return len ? mem_pool_strndup(&part->pool, text, len) : NULL;
}

void tr2_client_find(struct tr2_command *command)
{
	struct tr2_process *root = command->root;
	struct tr2_part *part = container_of(root, struct tr2_part, process);
	const char *user = first_value(root, user_variables);
	const char *address = first_value(root, peer_variables);
	struct tr2_request *request;

	/*
	 * A daemon that somebody has started over ssh hands that person's
	 * connection and account down to all its requests. So those count only
	 * if the request has no address of its own.
	 */
	if (!address) {
		address = first_value(root, ssh_variables);
		if (address && !user)
			user = first_value(root, account_variables);
	}
	if (!user && !address)
		return;

	request = tr2_part_alloc(part, sizeof(*request));
	if (root->request)
		*request = *root->request;
	if (!request->user)
		request->user = user;
	if (!request->address && address)
		request->address = copy_address(part, address);
	command->request = request;
}
