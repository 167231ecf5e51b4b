/*
 * One replicated shard: epochs, in-sync sets, leases and mapped reads. docs/replication.md describes the protocol.
 *
 * Each step is one thing that a holder, the configuration store or the clock may do next, and Spin tries every order. A step
 * that is never taken stands for a lost message, a partition, a pause or a host that is gone, so none of those needs a step of its
 * own. An append is delivered in one step, whose reply may be lost. A late message is a primary that has not yet learned better.
 *
 * Timers count down together. The product times each lease from before the promise behind it, and takes a tenth off for clocks
 * that run at different rates, so its leases end no later than these.
 *
 * Defining one of these breaks a rule, and Spin must then find a violation:
 *
 *   EARLY_COMMIT         the primary waits for one backup only
 *   NO_PRIMARY_LEASE     the primary reads without a lease
 *   NO_BACKUP_LEASE      a backup reads without one
 *   IGNORE_PENDING       a backup reads past an entry that it has not applied
 *   IGNORE_PROMISE       a new primary does not wait for its promise to end
 *   IGNORE_GRANTS        a primary does not wait for the read lease of a backup that it has dropped
 *   FORGET_PROMISE       a restarted holder does not assume that it has just promised
 *   RESUME_EPOCH         a restarted primary goes on in its old epoch
 *   JOINER_NOT_AWAITED   the primary commits without a joiner while it is being proposed
 *   STALE_JOINER         the joiner is proposed on the strength of what it acknowledged before it was waited for
 *   EAGER_TRUNCATION     a backup discards what it has not applied as soon as it hears of a new epoch
 *   ACCEPT_OLD_EPOCH     a backup takes entries from a deposed primary
 *   EMPTY_COPY_IN_SYNC   a copy that has lost its files keeps its identity
 *   EARLY_RELEASE        a primary hands over while a backup still has a read lease
 */

#define COPIES 3
#ifndef EPOCHS
#define EPOCHS 3
#endif
#ifndef ENTRIES
#define ENTRIES 1
#endif
#ifndef RESTARTS
#define RESTARTS 1
#endif
#ifndef LEASE
#define LEASE 1
#endif

#define BIT(n) (1 << (n))
#define HAS(set, n) (((set) & BIT(n)) != 0)
#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define MAX(a, b) ((a) > (b) -> (a) : (b))

/* The configuration store. */
byte epoch = 1, primary = 0, inSync;

typedef Copy {
    /* In the copy's file. */
    byte epoch;
    byte log[ENTRIES];      /* An entry is named by its index and the epoch that wrote it. */
    byte length;
    byte applied;

    /* Lost in a restart. */
    byte promise;           /* It commits nothing as the primary of a later epoch until this ends. */
    byte readLease;
    byte granted[COPIES];   /* The read leases that it has given. */

    /* Only a primary has these. */
    bool leads;
    byte members;
    byte awaited;           /* The members, and a joiner. */
    byte inherited;         /* The log's length when the epoch began. */
    byte acknowledged[COPIES];  /* 0 if nothing yet, or else one more than the length that matches. */
    byte promised[COPIES];
    bool serves;
    bool handsOver
}
Copy copy[COPIES];

/* A proposal to add a joiner. It outlives its proposer. */
byte proposalEpoch, proposalSet;

byte restarts;

/* What callers may have seen. */
byte history[ENTRIES], historyLength;

hidden byte i, j, least;

#define IS_ACKNOWLEDGED(p, n, count) (n == p || !HAS(copy[p].awaited, n) || copy[p].acknowledged[n] > count)
#define ALL_HAVE(p, count) (IS_ACKNOWLEDGED(p, 0, count) && IS_ACKNOWLEDGED(p, 1, count) && IS_ACKNOWLEDGED(p, 2, count))
#ifdef EARLY_COMMIT
#define MAY_COMMIT(p, count) (copy[p].acknowledged[0] > count || copy[p].acknowledged[1] > count || copy[p].acknowledged[2] > count)
#else
#define MAY_COMMIT(p, count) ALL_HAVE(p, count)
#endif

#define PROMISE_OF(p, n) (n == p || !HAS(copy[p].awaited, n) -> LEASE : copy[p].promised[n])
#define HAS_LEASE(p) (PROMISE_OF(p, 0) > 0 && PROMISE_OF(p, 1) > 0 && PROMISE_OF(p, 2) > 0)

#ifdef IGNORE_GRANTS
#define NO_STRAY_GRANT(p, n) true
#else
#define NO_STRAY_GRANT(p, n) (HAS(copy[p].members, n) || copy[p].granted[n] == 0)
#endif
#ifdef IGNORE_PROMISE
#define PROMISE_KEPT(p) true
#else
#define PROMISE_KEPT(p) (copy[p].promise == 0)
#endif
#define OLD_LEASES_ENDED(p) (PROMISE_KEPT(p) && NO_STRAY_GRANT(p, 0) && NO_STRAY_GRANT(p, 1) && NO_STRAY_GRANT(p, 2))

#ifdef NO_PRIMARY_LEASE
#define PRIMARY_READS(n) (copy[n].serves)
#else
#define PRIMARY_READS(n) (copy[n].serves && HAS_LEASE(n))
#endif
#if defined(NO_BACKUP_LEASE)
#define BACKUP_READS(n) (!copy[n].leads && copy[n].applied == copy[n].length)
#elif defined(IGNORE_PENDING)
#define BACKUP_READS(n) (copy[n].readLease > 0)
#else
#define BACKUP_READS(n) (copy[n].readLease > 0 && copy[n].applied == copy[n].length)
#endif

#ifdef ACCEPT_OLD_EPOCH
#define ACCEPTS(p, b) (!copy[b].leads || copy[p].epoch > copy[b].epoch)
#else
#define ACCEPTS(p, b) (copy[p].epoch >= copy[b].epoch)
#endif

#ifdef RESUME_EPOCH
#define IS_NEWS(p) (epoch > copy[p].epoch || (epoch == copy[p].epoch && !copy[p].leads))
#else
#define IS_NEWS(p) (epoch > copy[p].epoch)
#endif

inline check() {
    for (i : 0 .. COPIES - 1) {
        /* Nothing that a caller has seen is lost: every in-sync copy has it. */
        for (j : 0 .. ENTRIES - 1) {
            assert(!HAS(inSync, i) || j >= historyLength || copy[i].log[j] == history[j])
        }
        /* No read is stale. */
        assert(!(PRIMARY_READS(i) || BACKUP_READS(i)) || copy[i].applied == historyLength)
    }
}

inline stepDown(n) {
    copy[n].leads = false; copy[n].serves = false; copy[n].handsOver = false;
    copy[n].members = 0; copy[n].awaited = 0; copy[n].inherited = 0;
    for (i : 0 .. COPIES - 1) { copy[n].acknowledged[i] = 0; copy[n].promised[i] = 0 }
}

inline truncate(n, kept) {
    for (j : 0 .. ENTRIES - 1) { copy[n].log[j] = (j < kept -> copy[n].log[j] : 0) }
    copy[n].length = MIN(copy[n].length, kept)
}

inline applyNext(n) {
    j = copy[n].applied;
    if
    :: j == historyLength -> history[j] = copy[n].log[j]; historyLength++
    :: else -> assert(history[j] == copy[n].log[j])
    fi;
    copy[n].applied++
}

inline lead(p) {
    stepDown(p);
    copy[p].epoch = epoch; copy[p].leads = true; copy[p].readLease = 0;
    copy[p].members = inSync; copy[p].awaited = inSync; copy[p].inherited = copy[p].length
}

/* Delivers the primary's log, or only word of its epoch. */
inline append(p, b, withEntries, answered) {
#ifdef EAGER_TRUNCATION
    if :: copy[p].epoch > copy[b].epoch -> truncate(b, copy[b].applied) :: else fi;
#endif
    stepDown(b);
    copy[b].epoch = MAX(copy[b].epoch, copy[p].epoch);
    copy[b].promise = LEASE;
    if
    :: withEntries ->
        /* In the product the epoch's first entry, which is empty, displaces what the primary lacks. */
        for (j : 0 .. ENTRIES - 1) {
            assert(j >= copy[b].applied || copy[b].log[j] == copy[p].log[j]);
            copy[b].log[j] = copy[p].log[j]
        }
        copy[b].length = copy[p].length;
        do :: copy[b].applied < copy[p].applied -> applyNext(b) :: else -> break od
    :: else
    fi;
    if
    :: copy[p].handsOver -> copy[b].readLease = 0; copy[p].granted[b] = (answered -> 0 : copy[p].granted[b])
    :: copy[p].serves && HAS(copy[p].members, b) && withEntries ->
        least = LEASE;
        for (i : 0 .. COPIES - 1) { least = MIN(least, PROMISE_OF(p, i)) }
        copy[b].readLease = least;
        copy[p].granted[b] = MAX(copy[p].granted[b], least)
    :: else
    fi;
    if
    :: answered ->
        copy[p].promised[b] = LEASE;
        copy[p].acknowledged[b] = (withEntries -> copy[p].length + 1 : copy[p].acknowledged[b])
    :: else
    fi
}

inline restart(n) {
    restarts++;
    stepDown(n);
    copy[n].readLease = 0;
    for (i : 0 .. COPIES - 1) { copy[n].granted[i] = 0 }
#ifdef FORGET_PROMISE
    copy[n].promise = 0
#else
    copy[n].promise = LEASE
#endif
}

inline awaitJoiner(p, n) {
    copy[p].awaited = copy[p].awaited | BIT(n);
#ifndef STALE_JOINER
    copy[p].acknowledged[n] = 0; copy[p].promised[n] = 0
#endif
}

inline proposeJoiner(p) {
    proposalEpoch = copy[p].epoch; proposalSet = copy[p].awaited;
#ifdef JOINER_NOT_AWAITED
    copy[p].awaited = copy[p].members
#endif
}

#ifdef EARLY_RELEASE
#define NO_GRANTS(p) true
#else
#define NO_GRANTS(p) (copy[p].granted[0] == 0 && copy[p].granted[1] == 0 && copy[p].granted[2] == 0)
#endif

#define STEP(guard, action) :: d_step { guard -> action; check(); skip }

/* What a primary does towards one other copy. */
#define PAIR(p, b) \
    STEP(copy[p].leads && ACCEPTS(p, b), append(p, b, true, true)) \
    STEP(copy[p].leads && ACCEPTS(p, b), append(p, b, true, false)) \
    STEP(copy[p].leads && ACCEPTS(p, b) && copy[b].epoch < copy[p].epoch, append(p, b, false, true)) \
    STEP(copy[p].leads && !copy[p].handsOver && !HAS(copy[p].awaited, b) && OLD_LEASES_ENDED(p), awaitJoiner(p, b)) \
    STEP(copy[p].leads && copy[p].awaited != copy[p].members && !HAS(copy[p].members, b) && proposalEpoch == 0 \
            && copy[p].acknowledged[b] > MAX(copy[p].applied, copy[p].inherited), proposeJoiner(p)) \
    STEP(copy[p].handsOver && NO_GRANTS(p) && copy[b].epoch == copy[p].epoch, copy[b].promise = 0)

/* Any member may become the primary, and any may be dropped, at any time: suspicion needs no grounds. */
#define RECONFIGURE(p, set) \
    STEP(epoch < EPOCHS && HAS(set, p) && (inSync & set) == set, epoch++; primary = p; inSync = set) \
    STEP(epoch < EPOCHS && proposalEpoch == epoch && primary == p && HAS(set, p) && (proposalSet & set) == set, \
            epoch++; inSync = set; proposalEpoch = 0; proposalSet = 0)

#define HOLDER(p) \
    STEP(primary == p && IS_NEWS(p), lead(p)) \
    STEP(copy[p].leads && !copy[p].serves && !copy[p].handsOver && OLD_LEASES_ENDED(p) && MAY_COMMIT(p, copy[p].inherited), \
            do :: copy[p].applied < copy[p].inherited -> applyNext(p) :: else -> break od; copy[p].serves = true) \
    STEP(copy[p].serves && copy[p].length < ENTRIES, copy[p].log[copy[p].length] = copy[p].epoch; copy[p].length++) \
    STEP(copy[p].serves && copy[p].applied < copy[p].length && MAY_COMMIT(p, copy[p].applied + 1), applyNext(p)) \
    STEP(copy[p].serves, copy[p].serves = false; copy[p].handsOver = true) \
    STEP(restarts < RESTARTS, restart(p)) \
    RECONFIGURE(p, 3) RECONFIGURE(p, 5) RECONFIGURE(p, 6) RECONFIGURE(p, 7)

#define COUNT_DOWN(timer) timer = (timer > 0 -> timer - 1 : 0)

inline tick() {
    for (i : 0 .. COPIES - 1) {
        COUNT_DOWN(copy[i].promise);
        COUNT_DOWN(copy[i].readLease);
        for (j : 0 .. COPIES - 1) { COUNT_DOWN(copy[i].granted[j]); COUNT_DOWN(copy[i].promised[j]) }
    }
}

active proctype Shard() {
    /* The third copy is a member, or a spare. One that has lost its files is a spare too, since it has a new identity. */
    if :: inSync = 7 :: inSync = 3 fi;
end:
    do
    HOLDER(0) HOLDER(1) HOLDER(2)
    PAIR(0, 1) PAIR(0, 2) PAIR(1, 0) PAIR(1, 2) PAIR(2, 0) PAIR(2, 1)
    STEP(true, tick())
    STEP(proposalEpoch != 0 && proposalEpoch < epoch, proposalEpoch = 0; proposalSet = 0)
#ifdef EMPTY_COPY_IN_SYNC
    STEP(restarts < RESTARTS, restart(1); truncate(1, 0); copy[1].applied = 0)
#endif
    od
}
