#ifndef TR2_VIEW_SHOW_H
#define TR2_VIEW_SHOW_H

#include "trace2/export/export.h"

/* Each command as an indented tree. */
extern const struct tr2_format tr2_format_show;

#endif /* TR2_VIEW_SHOW_H */
