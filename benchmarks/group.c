/* The reference group fight, rolling each die. Four guards (+9, 1d8+4, 19-20/x2, AC 19, 45 hp)
   meet six raiders (+6, 1d12+4, x3, AC 13, 30 hp). Each keeps a random target until it is down. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { GUARDS = 4, RAIDERS = 6, ALL = GUARDS + RAIDERS };

static uint64_t state = 1;

static inline int die(uint32_t sides) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (int)(((state >> 32) * sides) >> 32) + 1;
}

static inline int hits(int face, int needs) { return face == 20 || (face != 1 && face >= needs); }

static inline int attack(int needs, int sides, int threat, int multiple) {
    int face = die(20);
    if (!hits(face, needs)) return 0;
    int damage = die(sides) + 4;
    if (face >= threat && hits(die(20), needs))
        for (int more = 1; more < multiple; more++) damage += die(sides) + 4;
    return damage;
}

int main(int argc, char **argv) {
    long long fights = argc > 1 ? atoll(argv[1]) : 1000000, wins = 0, rounds = 0, attacks = 0;
    for (long long fight = 0; fight < fights; fight++) {
        int hp[ALL], target[ALL], order[ALL], rolled[ALL], standing[2][RAIDERS], left[2] = {0, 0};
        for (int one = 0; one < ALL; one++) {
            int side = one >= GUARDS, roll = die(20) << 20 | (die(1 << 20) - 1), at = one;
            hp[one] = side ? 30 : 45;
            target[one] = -1;
            standing[side][left[side]++] = one;
            for (; at && rolled[at - 1] < roll; at--) {
                rolled[at] = rolled[at - 1];
                order[at] = order[at - 1];
            }
            rolled[at] = roll;
            order[at] = one;
        }
        for (int round = 0; round < 100 && left[0] && left[1]; round++) {
            rounds++;
            for (int at = 0; at < ALL; at++) {
                int me = order[at], other = me < GUARDS;
                if (hp[me] <= 0) continue;
                if (target[me] < 0 || hp[target[me]] <= 0)
                    target[me] = standing[other][die(left[other]) - 1];
                attacks++;
                hp[target[me]] -= other ? attack(13 - 9, 8, 19, 2) : attack(19 - 6, 12, 20, 3);
                if (hp[target[me]] > 0) continue;
                int place = 0;
                while (standing[other][place] != target[me]) place++;
                standing[other][place] = standing[other][--left[other]];
                if (!left[other]) break;
            }
        }
        wins += !left[1];
    }
    printf("%lld %lld %lld\n", wins, rounds, attacks);
    return 0;
}
