/** Hazard pointers for users' segments: guards, retirement, and the owner's detaching of what nobody protects. */
package io.pgas.internal.reclaim;
