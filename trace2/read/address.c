#include "git-compat-util.h"
#include "trace2/read/address.h"

/* A socket that takes both families reports an IPv4 client with this in front. */
static const char mapped[] = "::ffff:";

void tr2_address_trim(const char **text, size_t *len)
{
	const size_t mapped_len = strlen(mapped);
	const char *start = *text, *end = memchr(start, ' ', *len);
	const char *bracket, *colon;

	if (!end)
		end = start + *len;
	bracket = memchr(start, ']', end - start);
	if (bracket && *start == '[') {
		start++;
		end = bracket;
	}
	if ((size_t)(end - start) > mapped_len &&
	    !strncasecmp(start, mapped, mapped_len) &&
	    memchr(start, '.', end - start))
		start += mapped_len;

	/* An IPv6 address has two colons or more, so a single one is a port's. */
	colon = memchr(start, ':', end - start);
	if (colon && !memchr(colon + 1, ':', end - colon - 1))
		end = colon;
	*text = start;
	*len = end - start;
}
