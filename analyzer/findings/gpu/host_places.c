#include "findings/gpu/host_places.h"

#include "common/base/allocate.h"
#include "findings/gpu/end_order.h"
#include "source/call_source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A framework takes some tens of microseconds to get from one launch to the next. */
#define BRIEF_NS 200000

/* A call that waits more often than this is a library's own loop, which its caller cannot mend. */
#define MOST_WAITS_OF_A_CALL 2

/* What a level-1 call and its callees did. */
struct deeds {
	uint64_t launches;
	uint64_t waits;
	uint64_t pageable_ns;
	uint8_t pageable_ends;
};

/* The idle time at one place that the same time spent in one wait would have covered. */
struct hideable {
	struct host_place *place;
	struct host_place *wait;
	uint64_t ns;
};

/* Where one of the program's threads has got to. */
struct progress {
	int64_t previous_end_ns;
	const struct source_line *previous_line;
	enum place_kind previous_kind;
	/* Without its last wait the host would be this far ahead of where it is. */
	uint64_t lead_ns;
	struct host_place *wait;
	bool has_just_waited; /* and launched nothing since */
	struct stretch {
		uint64_t host_ns;
		uint64_t device_ns; /* of the launch before it */
		bool is_after_graph;
		bool has_idled;
	} since_launch; /* in PLACE_LAUNCHING */
};

struct thread_walk {
	struct gap_reader gaps; /* that its launches ended */
	struct deeds deeds;
	struct progress progress;
};

/* Goes through the calls and the gaps in step. */
struct walk {
	struct host_places *places;
	const struct gaps *gaps;
	struct hash_table hideables;
	struct thread_walk *threads;
	struct progress *last_with_a_line; /* to launch or wait; or NULL */
	/* For the call at hand. */
	struct thread_walk *thread;
	struct progress *at;
};

/* A thread's stretches must be asked for in order. */
static uint64_t idle_between(struct walk *walk, int64_t start_ns, int64_t end_ns,
			     bool with_first_launches)
{
	struct gap_reader *reader = &walk->thread->gaps;
	const struct gap *gap = &reader->gap;
	uint64_t ns = 0;
	for (; gap->start_ns < end_ns; gap_reader_advance(reader)) {
		int64_t overlap_ns = MIN(gap->end_ns, end_ns) - MAX(gap->start_ns, start_ns);
		if (overlap_ns > 0 && (with_first_launches || !gap->ends_in_first_launch))
			ns += (uint64_t)overlap_ns;
		if (gap->end_ns > end_ns)
			break;
	}
	return ns;
}

static uint64_t line_key(const struct source_line *line)
{
	return hash_word(0, (uintptr_t)line);
}

/* A line waits once, though it may take a copy and a wait to do so. */
static struct host_place *place_of(struct walk *walk, enum place_kind kind, const struct call *call)
{
	uint64_t key = hash_word(0, kind);
	if (kind != PLACE_LAUNCHING)
		key = hash_word(key, (uintptr_t)call_source(call));
	if (kind == PLACE_BETWEEN_CALLS)
		key = hash_word(key, (uintptr_t)walk->at->previous_line);
	if (kind == PLACE_IN_CALL)
		key = hash_word(key, (uintptr_t)call->function->routine->name);
	struct host_places *places = walk->places;
	struct host_place *place = hash_table_obtain(&places->by_key, key, sizeof *place);
	if (!place->example.call.function) {
		place->kind = kind;
		place->after = walk->at->previous_line;
		copy_call(&place->example, call);
		APPEND(places->items, places->count, place);
	}
	return place;
}

static void visit(struct host_place *place, uint64_t host_ns, uint64_t idle_ns)
{
	place->host_ns += host_ns;
	place->idle_ns += idle_ns;
	place->idle_visits += idle_ns > 0;
	place->longest_idle_ns = MAX(place->longest_idle_ns, idle_ns);
}

/* Getting going again after a wait is a cost of the wait, however short that was. */
static void visit_working(struct walk *walk, struct host_place *place, uint64_t host_ns,
			  uint64_t idle_ns)
{
	if (place->kind == PLACE_LAUNCHING && walk->at->has_just_waited) {
		visit(walk->at->wait, 0, idle_ns);
		walk->at->lead_ns -= MIN(idle_ns, walk->at->lead_ns);
		return;
	}
	place->visits++;
	visit(place, host_ns, idle_ns);
	if (place->kind == PLACE_LAUNCHING) {
		walk->at->since_launch.host_ns += host_ns;
		walk->at->since_launch.has_idled |= idle_ns > 0;
	}
	uint64_t hideable_ns = MIN(idle_ns, walk->at->lead_ns);
	if (hideable_ns == 0)
		return;
	walk->at->lead_ns -= hideable_ns;
	place->hideable_ns += hideable_ns;
	uint64_t key = hash_word(hash_word(0, (uintptr_t)place), (uintptr_t)walk->at->wait);
	struct hideable *share = hash_table_obtain(&walk->hideables, key, sizeof *share);
	*share = (struct hideable){place, walk->at->wait, share->ns + hideable_ns};
}

/* Of several waits in a row, the one that blocked for longest is the one that drained the queue. */
static void visit_waiting(struct walk *walk, struct host_place *place, const struct call *call,
			  uint64_t idle_ns)
{
	visit(place, call->elapsed_ns, idle_ns);
	uint64_t blocked_ns = call->elapsed_ns - MIN(idle_ns, call->elapsed_ns);
	if (blocked_ns >= walk->at->lead_ns) {
		walk->at->lead_ns = blocked_ns;
		walk->at->wait = place;
	}
	walk->at->has_just_waited = true;
}

/* A wait straight after a line's blocking copy is the same wait. */
static void count_wait(struct walk *walk, const struct call *call)
{
	struct host_place *place = place_of(walk, PLACE_WAITING, call);
	bool goes_on = walk->at->previous_kind == PLACE_WAITING &&
		       walk->thread->deeds.launches == 0 &&
		       walk->at->previous_line == call_users_source(call);
	place->visits += !goes_on;
	place->pageable_ns += walk->thread->deeds.pageable_ns;
	place->pageable_ends |= walk->thread->deeds.pageable_ends;
}

static enum place_kind kind_of(const struct call *call, const struct deeds *deeds)
{
	if (!call->function->routine->is_gpu || deeds->waits > MOST_WAITS_OF_A_CALL)
		return PLACE_IN_CALL;
	if (deeds->waits > 0 || deeds->pageable_ends)
		return PLACE_WAITING;
	return deeds->launches > 0 || call->elapsed_ns < BRIEF_NS ? PLACE_LAUNCHING : PLACE_IN_CALL;
}

/* PyTorch's backward pass runs on a thread with no line of the user's, so it cannot be named. */
static void add_to_line(struct host_places *places, const struct call *call, uint64_t launches)
{
	const struct source_line *source = call_users_source(call);
	struct line_calls *line = hash_table_obtain(&places->lines, line_key(source), sizeof *line);
	line->ns += call->elapsed_ns;
	if (launches == 0 || !source)
		return;
	if (line->launches == 0)
		copy_call(&line->launch, call);
	line->launches += launches;
	if (!places->main_launcher || line->launches > places->main_launcher->launches)
		places->main_launcher = line;
}

static void end_launch(struct walk *walk, struct host_place *place, const struct call *call)
{
	if (walk->at->since_launch.has_idled) {
		place->short_launches++;
		place->short_graphs += walk->at->since_launch.is_after_graph;
		place->short_device_ns += walk->at->since_launch.device_ns;
		place->short_host_ns += walk->at->since_launch.host_ns;
	}
	walk->at->since_launch = (struct stretch){
		.device_ns = call->device_ns,
		.is_after_graph = strstr(call->function->routine->name, "GraphLaunch")};
	walk->at->has_just_waited = false;
}

static void add_programs_call(struct walk *walk, const struct call *call, enum place_kind kind)
{
	int64_t start_ns = (int64_t)call->start_ns;
	int64_t end_ns = start_ns + (int64_t)call->elapsed_ns;
	struct host_place *between = place_of(walk, PLACE_BETWEEN_CALLS, call);
	between->passes++;
	if (start_ns > walk->at->previous_end_ns) {
		uint64_t ns = (uint64_t)(start_ns - walk->at->previous_end_ns);
		visit_working(walk, ns < BRIEF_NS ? place_of(walk, PLACE_LAUNCHING, call) : between,
			      ns, idle_between(walk, walk->at->previous_end_ns, start_ns, false));
	}
	struct host_place *place = place_of(walk, kind, call);
	uint64_t idle_ns = idle_between(walk, start_ns, end_ns, !call->function->routine->is_gpu);
	place->has_launched |= walk->thread->deeds.launches > 0;
	add_to_line(walk->places, call, kind == PLACE_LAUNCHING ? walk->thread->deeds.launches : 0);
	if (kind == PLACE_WAITING) {
		visit_waiting(walk, place, call, idle_ns);
	} else {
		visit_working(walk, place, call->elapsed_ns, idle_ns);
		if (walk->thread->deeds.launches > 0)
			end_launch(walk, place, call);
	}
	walk->at->previous_end_ns = end_ns;
}

/* A thread with no line of the user's, such as that of PyTorch's backward pass, works for the one
 * that last used the device, and goes on from where that one stopped. */
static void choose_progress(struct walk *walk, const struct call *call)
{
	const struct deeds *deeds = &walk->thread->deeds;
	walk->at = &walk->thread->progress;
	if (!call_users_source(call) && walk->last_with_a_line)
		walk->at = walk->last_with_a_line;
	else if (call_users_source(call) && (deeds->launches > 0 || deeds->waits > 0))
		walk->last_with_a_line = walk->at;
	walk->places->has_backward_pass |=
		walk->at != &walk->thread->progress && deeds->launches > 0;
}

static void add_call(void *context, size_t thread, const struct call *call)
{
	struct walk *walk = context;
	const struct routine *routine = call->function->routine;
	if (call->totals || routine->is_region || !walk->gaps->threads[thread].has_launched)
		return;
	walk->thread = &walk->threads[thread];
	struct deeds *deeds = &walk->thread->deeds;
	deeds->launches += call->launch_count;
	deeds->waits += routine->catalog && (routine->catalog->flags & CATALOG_WAITS);
	for (uint32_t i = 0; i < call->launch_count; i++) {
		const struct pageable_copy *copy =
			gaps_pageable_copy(walk->gaps, call->launches[i]);
		deeds->pageable_ns += copy ? copy->ns : 0;
		deeds->pageable_ends |= copy ? copy->ends : 0;
	}
	if (call_level(call) != 1)
		return;
	choose_progress(walk, call);
	enum place_kind kind = kind_of(call, deeds);
	if (kind == PLACE_WAITING)
		count_wait(walk, call);
	bool is_sane = call->start_ns <= INT64_MAX / 4 && call->elapsed_ns <= INT64_MAX / 4;
	if (is_sane && (int64_t)(call->start_ns + call->elapsed_ns) >= walk->gaps->start_ns)
		add_programs_call(walk, call, kind);
	walk->at->previous_kind = kind;
	if (walk->at == &walk->thread->progress)
		walk->at->previous_line = call_users_source(call);
	*deeds = (struct deeds){0};
}

/* One cause gives one finding. A place's idle time goes to the waits before it if they account for
 * most of it, and otherwise stays whole. */
static void blame_waits(struct walk *walk)
{
	for (size_t i = 0; i < walk->hideables.capacity; i++) {
		const struct hideable *share = walk->hideables.entries[i].item;
		if (!share || share->place->hideable_ns < share->place->idle_ns / 2)
			continue;
		share->wait->idle_ns += share->ns;
		share->wait->idle_visits = MAX(share->wait->idle_visits, share->place->idle_visits);
		if (share->ns > share->wait->sequel_ns) {
			share->wait->sequel = share->place;
			share->wait->sequel_ns = share->ns;
		}
	}
	for (size_t i = 0; i < walk->places->count; i++) {
		struct host_place *place = walk->places->items[i];
		if (place->hideable_ns >= place->idle_ns / 2)
			place->idle_ns = place->longest_idle_ns = 0;
	}
}

static int most_idle_first(const void *left, const void *right)
{
	const struct host_place *a = *(struct host_place *const *)left;
	const struct host_place *b = *(struct host_place *const *)right;
	return (a->idle_ns < b->idle_ns) - (a->idle_ns > b->idle_ns);
}

void host_places_find(struct host_places *places, const struct gaps *gaps, struct trace *trace)
{
	*places = (struct host_places){0};
	struct walk walk = {
		.places = places,
		.gaps = gaps,
		.threads = allocate(gaps->thread_count * sizeof *walk.threads),
	};
	for (size_t i = 0; i < gaps->thread_count; i++) {
		walk.threads[i].gaps = gaps_of_thread(gaps, i);
		walk.threads[i].progress.previous_end_ns = gaps->start_ns;
	}
	trace_read_in_order_of_ends(trace, add_call, &walk);
	free(walk.threads);
	blame_waits(&walk);
	hash_table_free(&walk.hideables, free);
	if (places->count > 1)
		qsort((void *)places->items, places->count, sizeof(struct host_place *),
		      most_idle_first);
}

uint64_t host_places_traced_ns(const struct host_places *places, const struct source_line *line)
{
	const struct line_calls *calls =
		hash_table_find(&places->lines, line_key(line), NULL, NULL);
	return calls ? calls->ns : 0;
}

void host_places_release(struct host_places *places)
{
	free((void *)places->items);
	hash_table_free(&places->by_key, free);
	hash_table_free(&places->lines, free);
}
