package io.pgas.internal.collective;

import io.pgas.Reduction;

/**
 * Each reduction on each type of array, with the result in place of the second operand. They are spelled out because the compiler
 * turns a loop into vector instructions only if it knows the type and the operator, and both arrays use one index.
 */
final class ArrayLoops {
    private ArrayLoops() {}

    static void combine(Reduction reduction, int[] lower, int[] higher, int count) {
        switch (reduction) {
            case SUM -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] + higher[index];
                }
            }
            case PRODUCT -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] * higher[index];
                }
            }
            case MIN -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = Math.min(lower[index], higher[index]);
                }
            }
            case MAX -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = Math.max(lower[index], higher[index]);
                }
            }
            case AND -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] & higher[index];
                }
            }
            case OR -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] | higher[index];
                }
            }
            case XOR -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] ^ higher[index];
                }
            }
            case REPLACE -> {}
        }
    }

    static void combine(Reduction reduction, long[] lower, long[] higher, int count) {
        switch (reduction) {
            case SUM -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] + higher[index];
                }
            }
            case PRODUCT -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] * higher[index];
                }
            }
            case MIN -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = Math.min(lower[index], higher[index]);
                }
            }
            case MAX -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = Math.max(lower[index], higher[index]);
                }
            }
            case AND -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] & higher[index];
                }
            }
            case OR -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] | higher[index];
                }
            }
            case XOR -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] ^ higher[index];
                }
            }
            case REPLACE -> {}
        }
    }

    static void combine(Reduction reduction, float[] lower, float[] higher, int count) {
        switch (reduction) {
            case SUM -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] + higher[index];
                }
            }
            case PRODUCT -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] * higher[index];
                }
            }
            case MIN -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = Math.min(lower[index], higher[index]);
                }
            }
            case MAX -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = Math.max(lower[index], higher[index]);
                }
            }
            case AND, OR, XOR, REPLACE -> {}
        }
    }

    static void combine(Reduction reduction, double[] lower, double[] higher, int count) {
        switch (reduction) {
            case SUM -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] + higher[index];
                }
            }
            case PRODUCT -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = lower[index] * higher[index];
                }
            }
            case MIN -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = Math.min(lower[index], higher[index]);
                }
            }
            case MAX -> {
                for (int index = 0; index < count; index++) {
                    higher[index] = Math.max(lower[index], higher[index]);
                }
            }
            case AND, OR, XOR, REPLACE -> {}
        }
    }
}
