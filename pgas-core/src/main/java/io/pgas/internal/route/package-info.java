/**
 * The contract between whoever works on a rank's heap and whatever leads there: routes, the handlers that an owner
 * runs, and how a call or a wait ends.
 */
package io.pgas.internal.route;
