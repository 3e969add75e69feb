/* The reference duel, rolling each die: +9 against AC 19, 1d8+4, 19-20/x2, 45 hp, A first. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static inline int die(uint32_t sides) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (int)(((state >> 32) * sides) >> 32) + 1;
}

static inline int hits(int face) { return face == 20 || (face != 1 && face + 9 >= 19); }

static inline int attack(void) {
    int face = die(20);
    if (!hits(face)) return 0;
    int damage = die(8) + 4;
    if (face >= 19 && hits(die(20))) damage += die(8) + 4;
    return damage;
}

int main(int argc, char **argv) {
    long long duels = argc > 1 ? atoll(argv[1]) : 1000000, wins = 0, rounds = 0;
    for (long long duel = 0; duel < duels; duel++) {
        int a = 45, b = 45;
        for (int round = 0; round < 100; round++) {
            rounds++;
            if ((b -= attack()) <= 0) { wins++; break; }
            if ((a -= attack()) <= 0) break;
        }
    }
    printf("%lld %lld\n", wins, rounds);
    return 0;
}
