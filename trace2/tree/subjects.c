#include "git-compat-util.h"
#include "trace2/tr2_rate.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tree/subjects.h"

#if TR2_CAN_SAMPLE

static struct row {
	uint16_t call;
	struct tr2_subject_text text;
} rows[TR2_TREE_MAX_SUBJECTS];
static size_t nr_rows;

/*
 * A row stands for 2 to the power of `thinnings` ticks. On a crowded machine a
 * tick may come late and bring 20 samples, but it has seen just one subject. So
 * all ticks count alike, for the average number of samples.
 */
static unsigned int thinnings;
static uint64_t nr_ticks, nr_samples;

static bool locked;

/*
 * The owner may be the very code that our signal has interrupted, so nobody
 * waits for long. To lose a sample now and then does no harm.
 */
static bool try_lock(void)
{
	for (int i = 0; i < 1000; i++)
		if (!__atomic_exchange_n(&locked, true, __ATOMIC_ACQUIRE))
			return true;
	return false;
}

static void unlock(void)
{
	__atomic_store_n(&locked, false, __ATOMIC_RELEASE);
}

static void thin_out(void)
{
	nr_rows /= 2;
	for (size_t i = 0; i < nr_rows; i++)
		memcpy(&rows[i], &rows[2 * i + 1], sizeof(*rows));
	thinnings++;
}

void tr2_subjects_sample(const struct tr2_subject_stack *stack, uint16_t call,
			 unsigned int periods)
{
	if (!stack->current || !try_lock())
		return;
	nr_samples += periods;
	if (!(++nr_ticks % (UINT64_C(1) << thinnings))) {
		rows[nr_rows].call = call;
		tr2_subject_get(stack, &rows[nr_rows].text);
		if (++nr_rows == ARRAY_SIZE(rows))
			thin_out();
	}
	unlock();
}

static bool is_same_text(const struct tr2_subject_text *a,
			 const struct tr2_subject_text *b)
{
	return a->kind == b->kind && a->len == b->len &&
	       a->is_cut == b->is_cut && !memcmp(a->bytes, b->bytes, a->len);
}

void tr2_subjects_rename(const struct tr2_subject_text *before,
			 const struct tr2_subject_text *after)
{
	if (!try_lock())
		return;
	for (size_t i = 0; i < nr_rows; i++)
		if (is_same_text(&rows[i].text, before))
			memcpy(&rows[i].text, after, sizeof(*after));
	unlock();
}

/* Make a string of a subject. */
static void spell(struct tr2_text *out, const struct tr2_subject_text *text)
{
	size_t len = text->len;

	if (text->kind == TR2_SUBJECT_OBJECT) {
		for (size_t i = 0; i < len; i++)
			tr2_text_add_hex(out, (unsigned char)text->bytes[i], 2);
	} else if (text->is_cut) {
		/* Half of a token would not be known for a secret. */
		while (len && text->bytes[len - 1] != '/')
			len--;
		tr2_text_add(out, text->bytes, len);
		tr2_text_add_raw(out, TR2_TREE_ELLIPSIS);
	} else if (!len) {
		tr2_text_add_raw(out, "./");
	} else {
		tr2_text_add(out, text->bytes, len);
		if (text->kind == TR2_SUBJECT_FOLDER && text->bytes[len - 1] != '/')
			tr2_text_add_raw(out, "/");
	}
	tr2_text_add(out, "", 1);
}

/* How many rows are equal to this one; 0 unless it is the first of them. */
static uint64_t count_equal(const struct row *row)
{
	uint64_t count = 0;

	for (const struct row *other = rows; other < rows + nr_rows; other++) {
		if (other->call != row->call ||
		    !is_same_text(&other->text, &row->text))
			continue;
		if (other < row)
			return 0;
		count++;
	}
	return count;
}

void tr2_subjects_write(struct tr2_text *out, const uint16_t *call_numbers)
{
	static const char kinds[][8] = {
		[TR2_SUBJECT_PATH] = TR2_TREE_SUBJECT_PATH,
		[TR2_SUBJECT_FOLDER] = TR2_TREE_SUBJECT_FOLDER,
		[TR2_SUBJECT_REF] = TR2_TREE_SUBJECT_REF,
		[TR2_SUBJECT_OBJECT] = TR2_TREE_SUBJECT_OBJECT,
	};
	size_t mark;

	if (out->overflow || !try_lock())
		return;
	mark = tr2_text_open(out, TR2_TREE_KEY_SUBJECTS, '[');
	for (const struct row *row = rows; row < rows + nr_rows; row++) {
		char buf[TR2_SUBJECT_MAX + sizeof(TR2_TREE_ELLIPSIS)];
		struct tr2_text string = TR2_TEXT_INIT(buf);
		uint64_t count = count_equal(row);

		if (!count || !call_numbers[row->call] ||
		    row->text.kind == TR2_SUBJECT_NEW_OBJECT)
			continue;
		spell(&string, &row->text);
		tr2_text_put(out, "[");
		tr2_text_put_int(out, call_numbers[row->call]);
		tr2_text_put_string(out, NULL, kinds[row->text.kind]);
		tr2_text_put_string(out, NULL, buf);
		tr2_text_put_int(out, (count << thinnings) * nr_samples / nr_ticks);
		tr2_text_add_raw(out, "]");
	}
	tr2_text_close_unless_empty(out, mark, ']');
	tr2_text_keep_if_room(out, mark);
	unlock();
}

void tr2_subjects_clear(void)
{
	if (!try_lock())
		return;
	nr_rows = thinnings = nr_ticks = nr_samples = 0;
	unlock();
}

#endif /* TR2_CAN_SAMPLE */
