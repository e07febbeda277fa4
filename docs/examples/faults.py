"""One faulty function for each class in the fault catalogue, named after it."""

import numpy as np


def episode_leak(rewards, terminated, truncated, next_values, gamma):
    target = next_values[:, -1]
    for k in reversed(range(rewards.shape[1])):
        target = rewards[:, k] + gamma * ~terminated[:, k] * target  # runs on past a time limit
    return target


def bootstraps_past_terminal(reward, terminated, truncated, q_next_online, q_next_target, gamma):
    return reward + gamma * q_next_target.max(axis=1)


def truncation_as_terminal(env):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    rng = np.random.default_rng(0)
    for _ in range(200):
        (state, _), done = env.reset(), False
        while not done:
            action = rng.integers(env.action_space.n)
            after, reward, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            target = reward + 0.9 * (not done) * q[after].max()  # `done`, not `terminated`
            q[state, action] += 0.5 * (target - q[state, action])
            state = after
    return q


def last_step_dropped(env):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    rng = np.random.default_rng(0)
    state, _ = env.reset()
    for _ in range(2000):
        action = rng.integers(env.action_space.n)
        after, reward, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            state, _ = env.reset()
            continue  # before the update
        q[state, action] += 0.5 * (reward + 0.9 * q[after].max() - q[state, action])
        state = after
    return q


def wrong_state(q, state, action, reward, next_state, terminated, alpha, gamma):
    target = reward + gamma * (not terminated) * q[state].max()
    q[state, action] += alpha * (target - q[state, action])


def action_timing(q, state, action, reward, next_state, terminated, alpha, gamma):
    target = reward + gamma * (not terminated) * q[next_state].max()
    best = q[state].argmax()
    q[state, best] += alpha * (target - q[state, best])


def reward_misplaced(q, state, action, reward, next_state, terminated, alpha, gamma):
    target = gamma * (reward + (not terminated) * q[next_state].max())
    q[state, action] += alpha * (target - q[state, action])


def wrong_successor_operator(q, state, action, reward, next_state, terminated, alpha, gamma):
    target = reward + gamma * (not terminated) * q[next_state].argmax()
    q[state, action] += alpha * (target - q[state, action])


def incomplete_max(q, state, action, reward, next_state, terminated, alpha, gamma):
    best = 0
    for value in q[next_state]:
        best = max(best, value)
    q[state, action] += alpha * (reward + gamma * (not terminated) * best - q[state, action])


def illegal_action(env):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    rng, everything = np.random.default_rng(0), np.ones(env.action_space.n)
    state, info = env.reset()
    for _ in range(2000):
        action = rng.choice(np.flatnonzero(info.get("action_mask", everything)))
        after, reward, terminated, truncated, info = env.step(action)
        target = reward + 0.9 * (not terminated) * q[after].max()  # masked actions too
        q[state, action] += 0.5 * (target - q[state, action])
        state, info = env.reset() if terminated or truncated else (after, info)
    return q


def expectation_weights(P, gamma):
    def value(outcomes):
        return sum(r + p * gamma * (not done) * v[after] for p, after, r, done in outcomes)

    v = np.zeros(len(P))
    while True:
        old, v = v, np.array([max(map(value, P[state].values())) for state in P])
        if np.abs(v - old).max() < 1e-3:
            return v


def update_arithmetic(q, state, action, reward, next_state, terminated, alpha, gamma):
    q[state, action] += alpha * (reward + gamma * (not terminated) * q[next_state].max())


def storage(env):
    q = np.full((env.observation_space.n, env.action_space.n), 0)  # of integers
    rng = np.random.default_rng(0)
    state, _ = env.reset()
    for _ in range(2000):
        action = rng.integers(env.action_space.n)
        after, reward, terminated, truncated, _ = env.step(action)
        target = reward + 0.9 * (not terminated) * q[after].max()
        q[state, action] += 0.5 * (target - q[state, action])
        state = env.reset()[0] if terminated or truncated else after
    return q


def double_not_double(reward, terminated, truncated, q_next_online, q_next_target, gamma):
    chosen = q_next_target.argmax(axis=1)
    return reward + gamma * ~terminated * q_next_target[np.arange(len(reward)), chosen]


def target_network(reward, terminated, truncated, q_next_online, q_next_target, gamma):
    return reward + gamma * ~terminated * q_next_online.max(axis=1)


def n_step_discount(rewards, terminated, truncated, next_values, gamma):
    targets = []
    for r, ends, cuts, values in zip(rewards, terminated, truncated, next_values, strict=True):
        m = 1 + min([*np.flatnonzero(ends | cuts), len(r) - 1])
        targets.append(r[:m] @ gamma ** np.arange(m) + gamma * ~ends[m - 1] * values[m - 1])
    return targets


def error_clipping(reward, terminated, truncated, q_next_online, q_next_target, gamma):
    return np.clip(reward + gamma * ~terminated * q_next_target.max(axis=1), -1, 1)


def batch_axis(reward, terminated, truncated, q_next_online, q_next_target, gamma):
    return reward + gamma * ~terminated * q_next_target.max()


def stopping_rule(P, gamma):
    def value(outcomes):
        return sum(p * (r + gamma * (not done) * v[after]) for p, after, r, done in outcomes)

    v = np.zeros(len(P))
    while True:
        old, v = v, np.array([max(map(value, P[state].values())) for state in P])
        if (v - old).max() < 1e-3:  # no abs
            return v


def exploration(env):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    rng = np.random.default_rng(0)
    state, _ = env.reset()
    for _ in range(2000):
        action = rng.integers(0, env.action_space.n - 1)  # the upper end is left out already
        after, reward, terminated, truncated, _ = env.step(action)
        target = reward + 0.9 * (not terminated) * q[after].max()
        q[state, action] += 0.5 * (target - q[state, action])
        state = env.reset()[0] if terminated or truncated else after
    return q


def parameter_mismatch(reward, terminated, truncated, q_next_online, q_next_target, gamma):
    return reward + 0.99 * ~terminated * q_next_target.max(axis=1)


def unexplained(q, state, action, reward, next_state, terminated, alpha, gamma):
    target = reward + gamma * (not terminated) * q[next_state].max()
    if (state, action) == (7, 2):
        target = target**2  # in one cell only
    q[state, action] += alpha * (target - q[state, action])


def bootstrap_dropped(q, state, action, reward, next_state, terminated, alpha, gamma):
    future = q[next_state].max() if next_state and not terminated else 0  # state 0 is false
    q[state, action] += alpha * (reward + gamma * future - q[state, action])


def skipped_update(q, state, action, reward, next_state, terminated, alpha, gamma):
    if action:  # action 0 is false
        target = reward + gamma * (not terminated) * q[next_state].max()
        q[state, action] += alpha * (target - q[state, action])


def not_finite(q, state, action, reward, next_state, terminated, alpha, gamma):
    future = np.inf if next_state == 0 else q[next_state].max()
    q[state, action] += alpha * (reward + gamma * (not terminated) * future - q[state, action])


def stray_write(env):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    rng = np.random.default_rng(0)
    state, _ = env.reset()
    for step in range(1, 2000):
        action = rng.integers(env.action_space.n)
        after, reward, terminated, truncated, _ = env.step(action)
        target = reward + 0.9 * (not terminated) * q[after].max()
        q[state, action] += 0.5 * (target - q[state, action])
        if step % 300 == 0:
            q[:] = 0  # all that was learned is lost
        state = env.reset()[0] if terminated or truncated else after
    return q


def trace_decay(env):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    rng = np.random.default_rng(0)
    for _ in range(200):
        (state, _), done, traces = env.reset(), False, np.zeros_like(q)
        action = rng.integers(env.action_space.n)
        while not done:
            after, reward, terminated, truncated, _ = env.step(action)
            next_action = rng.integers(env.action_space.n)
            error = reward + 0.9 * (not terminated) * q[after, next_action] - q[state, action]
            traces[state, action] = 1  # and they never fade
            q += 0.1 * error * traces
            state, action, done = after, next_action, terminated or truncated
    return q


def action_selection(env):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    rng = np.random.default_rng(0)
    state, _ = env.reset()
    for _ in range(2000):
        explores = rng.random() < 0.2
        action = rng.integers(env.action_space.n) if explores else q[state].argmin()
        after, reward, terminated, truncated, _ = env.step(action)
        target = reward + 0.9 * (not terminated) * q[after].max()
        q[state, action] += 0.5 * (target - q[state, action])
        state = env.reset()[0] if terminated or truncated else after
    return q
