#include "git-compat-util.h"
#include "parse.h"
#include "trace2/tr2_detail.h"
#include "trace2/tr2_sysenv.h"

/*
 * A category by itself, or with the beginnings of its names if it has others
 * too. t0282 checks them against gittrace2-regions(7). It is one string, as a
 * pointer would take more room than most rows.
 */
/* clang-format off */
static const char rows[] =
	"archive\0"
	"bitmap not-\0"
	"blame blobs commits\0"
	"cat-file\0"
	"commit-graph commits\0"
	"connectivity\0"
	"diff-tree\0"
	"grep\0"
	"http after-pack connect- download first-byte lookup- proxy requests "
		"retry setup tls- upload\0"
	"http-backend\0"
	"index-pack\0"
	"log\0"
	"ls-refs\0"
	"midx objects packs\0"
	"pack-objects attempts busy bytes candidates depth mode no- packs/ "
		"searched steals threads tips window\0"
	"reachable\0"
	"receive-pack\0"
	"ref-filter\0"
	"refs\0"
	"repack mode no- packs/\0"
	"rev-list\0"
	"thread delta grep resolve\0"
	"unpack-objects\0"
	"upload-pack bytes common first- haves refs wants\0"
	"wait\0";
/* clang-format on */

static bool omit;

bool tr2_detail_init(void)
{
	const char *value = tr2_sysenv_get(TR2_SYSENV_EVENT_DETAIL);

	if (!value || !*value || git_parse_maybe_bool(value))
		return true;
	omit = true;
	return false;
}

bool tr2_detail_is_omitted(const char *category, const char *name)
{
	for (const char *row = rows; omit && *row; row += strlen(row) + 1) {
		const char *rest;

		if (!skip_prefix(row, category, &rest))
			continue;
		if (!*rest)
			return true;
		while (*rest == ' ') {
			size_t len = strcspn(++rest, " ");

			if (!strncmp(name, rest, len))
				return true;
			rest += len;
		}
	}
	return false;
}
