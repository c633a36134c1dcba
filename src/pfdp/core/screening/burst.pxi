# One verdict from the verdicts on many frames, in a struct of fixed size that an app can hold.
# Uses: prepare, checks, choice, screening.

cdef enum:
    BURST_FRAMES = 15  # the most that are pooled
    BURST_UNSEEN_FOR_EACH = 10  # frames without a subject, for which one more usable frame is needed


# It holds no pointer, so it may be copied.
cdef struct Burst:
    Choice choice
    # By slot.
    Verdict verdicts[<int>BURST_FRAMES]
    Framing framings[<int>BURST_FRAMES]
    int32_t numbers[<int>BURST_FRAMES]
    Framing refused[<int>CHOICE_MOST_FAULTS]  # of the first frame with each fault


cdef struct BurstAnswer:
    Verdict verdict  # pooled, with the findings of the frame to show; or the commonest fault, if none is used
    Framing framing  # of the frame to show
    int slot, number  # of that frame, counted from 0. One that was refused has no slot: -1.
    int used, usable, seen  # frames


cdef void start_burst(Burst* burst) noexcept nogil:
    start_choice(&burst.choice, BURST_FRAMES)


cdef int add_to_burst(Burst* burst, const Verdict* verdict, const Framing* framing) noexcept nogil:
    """Returns the slot in which the caller may keep this frame's picture, or -1 if it will not be needed."""
    cdef int number = burst.choice.seen
    if verdict.fault != FAULT_NONE:
        if burst.choice.faults[verdict.fault] == 0:
            burst.refused[verdict.fault] = framing[0]
        refuse_frame(&burst.choice, verdict.fault)
        return -1
    cdef int slot = offer_frame(&burst.choice, verdict.merit)
    if slot >= 0:
        burst.verdicts[slot] = verdict[0]
        burst.framings[slot] = framing[0]
        burst.numbers[slot] = number
    return slot


cdef bint is_false_sighting(int usable, int unseen) noexcept nogil:
    """Each frame is another chance for the finder to err, so a long look at something else yields a few usable ones."""
    return usable < min(1 + unseen // BURST_UNSEEN_FOR_EACH, <int>BURST_FRAMES)


cdef void pool_burst(const Screening* screening, const Burst* burst, BurstAnswer* answer) noexcept nogil:
    cdef double probabilities[2 * <int>BURST_FRAMES]
    cdef int32_t labels[<int>BURST_FRAMES]
    cdef const Verdict* frame
    cdef Verdict joint
    cdef int place
    for place in range(answer.used):
        frame = &burst.verdicts[burst.choice.slots[place]]
        memcpy(probabilities + 2 * place, frame.probabilities, sizeof(frame.probabilities))
        labels[place] = frame.positive
    pool_probabilities(probabilities, answer.used, 2, joint.probabilities)
    apply_threshold(screening, &joint)
    answer.slot = burst.choice.slots[frame_to_show(labels, answer.used, joint.positive)]
    answer.number = burst.numbers[answer.slot]
    answer.framing = burst.framings[answer.slot]
    answer.verdict = burst.verdicts[answer.slot]
    memcpy(answer.verdict.probabilities, joint.probabilities, sizeof(joint.probabilities))
    apply_threshold(screening, &answer.verdict)


cdef BurstAnswer answer_of_burst(const uint8_t* model, const Burst* burst) noexcept nogil:
    """`model` starts with the `Screening` that judged the frames. A burst without any shows no subject."""
    cdef BurstAnswer answer
    cdef int fault = commonest_fault(&burst.choice)
    memset(&answer, 0, sizeof(BurstAnswer))
    if not is_false_sighting(burst.choice.usable, burst.choice.faults[<int>FAULT_NO_SUBJECT]):
        answer.used = chosen_frames(&burst.choice)
    answer.usable = burst.choice.usable
    answer.seen = burst.choice.seen
    answer.slot = answer.number = -1
    if answer.used:
        pool_burst(<const Screening*>model, burst, &answer)
    elif fault < 0:
        answer.verdict.fault = FAULT_NO_SUBJECT
    else:
        answer.verdict.fault = fault
        answer.framing = burst.refused[fault]
        answer.number = burst.choice.first_with[fault]
    return answer


def false_sighting(int usable, int unseen):
    return is_false_sighting(usable, unseen)


def burst_frames():
    return BURST_FRAMES
