# Chooses the findings that explain a verdict on template counts, and how much of each there is.
# Uses: views, decision.

from libc.math cimport rint


cdef enum:
    FINDINGS_MOST = 3  # as in pfdp.models.result
    FINDINGS_MOST_TIMES = 10  # the largest factor that has a word


cdef extern from *:
    """
    #define FINDINGS_ABOUT_THE_SAME 1.15  /* a smaller factor between two areas is not worth a reader's attention */
    #define FINDINGS_FEW_FROM 1.5         /* on a negative photo, more of a sign is "few", which is no reason against */
    """
    const double FINDINGS_ABOUT_THE_SAME, FINDINGS_FEW_FROM


cdef enum Amount:  # as in pfdp.models.image.findings
    AMOUNT_NORMAL_LOOK
    AMOUNT_LESS_NORMAL
    AMOUNT_NONE
    AMOUNT_FEW
    AMOUNT_USUAL
    AMOUNT_MORE  # plus the factor less one, up to `FINDINGS_MOST_TIMES` for any more than that
    AMOUNT_LESS = AMOUNT_MORE + FINDINGS_MOST_TIMES + 1  # likewise
    AMOUNT_COUNT = AMOUNT_LESS + FINDINGS_MOST_TIMES + 1


# The templates of one finding, which are all signs of the positive class or all stand for a normal look.
cdef struct Group:  # as in pfdp.models.image.findings
    int32_t start, stop  # in `members`
    int32_t is_sign


cdef struct Findings:  # as in pfdp.models.image.findings
    Decision decision
    int32_t groups
    # From the model's start: the groups, their templates' numbers as int32, and each template's usual count as float64.
    int32_t groups_at, members_at, usual_at


cdef struct Finding:
    int32_t group, template, amount
    double push


cdef inline double over_usual(const double* counts, const double* usual, Py_ssize_t template) noexcept nogil:
    """The offset is the decision's own, and keeps a few stray matches from reading as many times none."""
    return (counts[template] + DECISION_COUNT_OFFSET) / (usual[template] + DECISION_COUNT_OFFSET)


cdef int amount_of_sign(double count, double ratio, bint positive) noexcept nogil:
    cdef double factor = ratio if ratio > 1 else 1 / ratio
    if count == 0:
        return AMOUNT_NONE
    if not positive and ratio >= FINDINGS_FEW_FROM:
        return AMOUNT_FEW
    if factor < FINDINGS_ABOUT_THE_SAME:
        return AMOUNT_USUAL
    return (AMOUNT_MORE if ratio > 1 else AMOUNT_LESS) + <int>min(rint(factor) - 1, <double>FINDINGS_MOST_TIMES)


cdef Finding sum_up_group(
    const uint8_t* model, const Findings* findings, int index, const double* counts, int chosen
) noexcept nogil:
    """How hard a group's templates push towards the chosen class together, and the one that stands for them."""
    cdef Group group = (<const Group*>(model + findings.groups_at))[index]
    cdef const int32_t* members = <const int32_t*>(model + findings.members_at)
    cdef const double* usual = <const double*>(model + findings.usual_at)
    cdef Finding finding = Finding(index, members[group.start], 0, 0)
    cdef double push, merit, best = 0
    cdef int32_t member, template
    for member in range(group.start, group.stop):
        template = members[member]
        push = push_of(model, &findings.decision, counts, template, chosen)
        finding.push += push
        merit = push
        if group.is_sign and not chosen:  # the one that shows most of it, so that "no patches" is true of them all
            merit = over_usual(counts, usual, template) if counts[template] > 0 else 0
        if member == group.start or merit > best:
            finding.template, best = template, merit
    if group.is_sign:
        template = finding.template
        finding.amount = amount_of_sign(counts[template], over_usual(counts, usual, template), chosen > 0)
    else:
        finding.amount = AMOUNT_LESS_NORMAL if chosen else AMOUNT_NORMAL_LOOK
    return finding


cdef inline bint comes_before(const Group* groups, Finding first, Finding second) noexcept nogil:
    if groups[first.group].is_sign != groups[second.group].is_sign:
        return groups[first.group].is_sign
    return first.push > second.push


cdef int choose_findings(
    const uint8_t* model, const Findings* findings, const double* counts, int chosen, Finding* out
) noexcept nogil:
    """Up to `FINDINGS_MOST` that push most towards the chosen class, with signs first. Returns their number."""
    cdef const Group* groups = <const Group*>(model + findings.groups_at)
    cdef Finding finding
    cdef int index, place, count = 0
    for index in range(findings.groups):
        finding = sum_up_group(model, findings, index, counts, chosen)
        if not finding.push > 0 or (count == FINDINGS_MOST and not comes_before(groups, finding, out[count - 1])):
            continue
        count = min(count + 1, <int>FINDINGS_MOST)
        place = count - 1
        while place > 0 and comes_before(groups, finding, out[place - 1]):
            out[place] = out[place - 1]
            place -= 1
        out[place] = finding
    return count


cdef list listed_findings(const Finding* found, int count):
    return [(found[index].template, found[index].amount) for index in range(count)]


def findings(flat, counts, int chosen):
    """`flat` starts with `Findings`, and `counts` is float64. Returns a template and an `Amount` for each."""
    cdef const uint8_t* model = <uint8_t*>address_of(flat)
    cdef Finding found[FINDINGS_MOST]
    cdef int count = choose_findings(model, <const Findings*>model, <double*>address_of(counts), chosen, found)
    return listed_findings(found, count)
