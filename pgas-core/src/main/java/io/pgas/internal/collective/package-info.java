/** Barriers, broadcasts, gathers, reductions and all-to-alls, each in the rounds of one pattern of messages. */
package io.pgas.internal.collective;
