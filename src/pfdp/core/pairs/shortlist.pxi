# For each descriptor of two sets, the two least rounded distances to the other set, from one pass over all pairs.
# The first set lies along the lanes of a tile, and the second gives its places.
# Uses: scratch, views, team, products, rounded.

cdef enum:
    # A block of pairs is a thread's piece, and stays in the cache.
    SHORTLIST_FIRSTS = 1024
    SHORTLIST_SECONDS = 256
    SHORTLIST_INDEX_BITS = SHORTLIST_SECONDS - 1  # of a squared distance; they hold the index within a block
    SHORTLIST_EMPTY = 0x7FFFFFFF


cdef struct Shortlist:
    int32_t best, runner_up  # squared distances, whose `SHORTLIST_INDEX_BITS` mean nothing
    int32_t index  # of the best, unless they are too close to tell; only the first set has it


cdef struct ShortlistJob:
    Rounded first, second
    int16_t* lanes  # the first set in tiles: (tiles, pairs of values, lanes, 2)
    # Who owns each descriptor, in whole tiles, if those of one owner are never to be paired; or NULL.
    const int32_t* first_owners
    const int32_t* second_owners
    Shortlist* of_first
    Shortlist* of_second
    Py_ssize_t held  # a lock on the shortlists


cdef inline void keep_two_least(Ints value, Ints* best, Ints* runner_up) noexcept nogil:
    runner_up[0] = lower_ints(runner_up[0], higher_ints(best[0], value))
    best[0] = lower_ints(best[0], value)


cdef inline void merge_shortlist(Shortlist* whole, Shortlist part) noexcept nogil:
    whole.runner_up = min(max(whole.best, part.best), min(whole.runner_up, part.runner_up))
    whole.index = part.index if part.best < whole.best else whole.index
    whole.best = min(whole.best, part.best)


cdef inline void shortlist_tile(
    ShortlistJob job, Py_ssize_t first, Py_ssize_t second, Py_ssize_t count, int32_t* of_seconds,
    int32_t* best_out, int32_t* runner_up_out,
) noexcept nogil:
    """One tile of the first set against a block of the second. `of_seconds` has two vectors for each of those."""
    cdef Py_ssize_t length = job.first.length, group, at, place, vector
    cdef Walk walk = Walk(1, length // 2, 0, 2 * PRODUCT_LANES, 0)
    cdef const int16_t* lanes = job.lanes + first * length
    cdef const int16_t* values = job.second.values + second * length
    cdef const int32_t* first_squares = job.first.squares + first
    cdef const int32_t* second_squares = job.second.squares + second
    cdef const int16_t* places[PRODUCT_PLACES]
    cdef int32_t sums[PRODUCT_PLACES * PRODUCT_LANES]
    cdef Ints best[2]
    cdef Ints runner_up[2]
    cdef Ints distance, owners, related, its_best, its_runner_up
    cdef int32_t* kept
    for vector in range(2):
        best[vector] = runner_up[vector] = same_ints(SHORTLIST_EMPTY)
    for group in range((count + PRODUCT_PLACES - 1) // PRODUCT_PLACES):
        at = group * PRODUCT_PLACES
        for place in range(PRODUCT_PLACES):
            places[place] = values + (at + place) * length
        sum_products(places, PRODUCT_PLACES, lanes, 2, walk, sums)
        for place in range(PRODUCT_PLACES):
            kept = of_seconds + (at + place) * 2 * FLOATS
            its_best, its_runner_up = ints(kept), ints(kept + FLOATS)
            for vector in range(2):
                distance = (
                    ints(first_squares + vector * FLOATS) + same_ints(second_squares[at + place])
                    - (ints(sums + place * PRODUCT_LANES + vector * FLOATS) << 1)
                )
                if job.first_owners != NULL:
                    owners = ints(job.first_owners + first + vector * FLOATS)
                    related = equal_ints(owners, same_ints(job.second_owners[second + at + place]))
                    distance |= related & same_ints(ROUNDED_NONE)
                keep_two_least(distance, &its_best, &its_runner_up)
                distance = distance & same_ints(~SHORTLIST_INDEX_BITS) | same_ints(at + place)
                keep_two_least(distance, &best[vector], &runner_up[vector])
            store_ints(kept, its_best)
            store_ints(kept + FLOATS, its_runner_up)
    for vector in range(2):
        store_ints(best_out + vector * FLOATS, best[vector])
        store_ints(runner_up_out + vector * FLOATS, runner_up[vector])


cdef void shortlist_block(ShortlistJob* job, Py_ssize_t first, Py_ssize_t second) noexcept nogil:
    cdef Py_ssize_t firsts = min(job.first.given.rows - first, <Py_ssize_t>SHORTLIST_FIRSTS)
    cdef Py_ssize_t count = min(job.second.given.rows - second, <Py_ssize_t>SHORTLIST_SECONDS), at, lane
    cdef int32_t best[SHORTLIST_FIRSTS]
    cdef int32_t runner_up[SHORTLIST_FIRSTS]
    cdef int32_t by_lane[SHORTLIST_SECONDS * 2 * FLOATS]
    cdef Shortlist of_second[SHORTLIST_SECONDS]
    for at in range(round_up(count, PRODUCT_PLACES) * 2 * FLOATS):
        by_lane[at] = SHORTLIST_EMPTY
    for at in range(0, firsts, 2 * FLOATS):
        shortlist_tile(job[0], first + at, second, count, by_lane, best + at, runner_up + at)
    for at in range(count):
        of_second[at] = Shortlist(SHORTLIST_EMPTY, SHORTLIST_EMPTY, 0)
        for lane in range(2 * at * FLOATS, (2 * at + 1) * FLOATS):
            merge_shortlist(&of_second[at], Shortlist(by_lane[lane], by_lane[lane + FLOATS], 0))
    lock(&job.held)
    for at in range(firsts):
        merge_shortlist(
            &job.of_first[first + at], Shortlist(best[at], runner_up[at], second + (best[at] & SHORTLIST_INDEX_BITS))
        )
    for at in range(count):
        merge_shortlist(&job.of_second[second + at], of_second[at])
    unlock(&job.held)


cdef inline Py_ssize_t blocks_across(const ShortlistJob* job) noexcept nogil:
    return (job.second.given.rows - 1) // SHORTLIST_SECONDS + 1


cdef int shortlist_blocks(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef ShortlistJob* job = <ShortlistJob*>argument
    cdef Py_ssize_t block, across = blocks_across(job)
    for block in range(start, stop):
        shortlist_block(job, block // across * SHORTLIST_FIRSTS, block % across * SHORTLIST_SECONDS)
    return 0


cdef void lay_along_lanes(const Rounded* set, int16_t* lanes) noexcept nogil:
    cdef Py_ssize_t index, pair, lane, length = set.length
    cdef const int16_t* values
    cdef int16_t* tile
    for index in range(round_up(set.given.rows, PRODUCT_LANES)):
        lane = index % PRODUCT_LANES
        values = set.values + index * length
        tile = lanes + (index - lane) * length
        for pair in range(length // 2):
            memcpy(tile + 2 * (pair * PRODUCT_LANES + lane), values + 2 * pair, 4)


cdef int make_shortlists(
    WorkQueue* queue, Scratch* scratch, View first, View second, ShortlistJob* job
) noexcept nogil:
    """Neither set is empty. The caller has set the job's owners."""
    cdef Py_ssize_t index
    job.first = take_rounded(scratch, first)
    job.second = take_rounded(scratch, second)
    job.lanes = <int16_t*>take(scratch, 2 * round_up(first.rows, PRODUCT_LANES) * job.first.length)
    job.of_first = <Shortlist*>take(scratch, (first.rows + second.rows) * sizeof(Shortlist))
    job.of_second = job.of_first + first.rows
    job.held = 0
    if scratch.failed or round_both(&job.first, &job.second):
        return -1
    lay_along_lanes(&job.first, job.lanes)
    for index in range(first.rows + second.rows):
        job.of_first[index] = Shortlist(SHORTLIST_EMPTY, SHORTLIST_EMPTY, 0)
    cdef Py_ssize_t blocks_down = (first.rows - 1) // SHORTLIST_FIRSTS + 1
    return parallel_for(queue, shortlist_blocks, job, blocks_down * blocks_across(job), 1)


def nearest_strangers(first, second, first_owners, second_owners, nearest):
    """For each of `first`, about the nearest of `second` that has another owner, or -1. Neither set is empty."""
    cdef View firsts = view_of(first), seconds = view_of(second)
    cdef int32_t* out = <int32_t*>address_of(nearest)
    cdef Py_ssize_t index
    cdef Scratch scratch = Scratch(NULL, False)
    cdef ShortlistJob job
    job.first_owners = <int32_t*>address_of(first_owners)
    job.second_owners = <int32_t*>address_of(second_owners)
    with nogil:
        scratch.failed = make_shortlists(NULL, &scratch, firsts, seconds, &job)
        for index in range(0 if scratch.failed else firsts.rows):
            out[index] = job.of_first[index].index if job.of_first[index].best < ROUNDED_NONE else -1
    check_status(release(&scratch))
