#ifndef TR2_READ_RECORD_H
#define TR2_READ_RECORD_H

struct tr2_json_token;
struct tr2_part;

/*
 * Make a part of a version 1 record. Return NULL if it breaks the format.
 * That of a status file ends in TR2_END_DEAD.
 */
struct tr2_part *tr2_record_parse(const struct tr2_json_token *record);

#endif /* TR2_READ_RECORD_H */
