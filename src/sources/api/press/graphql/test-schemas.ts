const PAGE = "first: Int, after: String, last: Int, before: String";

/** In the manner of an issue tracker: `nodes`, filters that nest without end, and archived rows hidden by default. */
export const TRACKER = `
  scalar DateTime
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  input DateComparator { gt: DateTime, gte: DateTime, lt: DateTime }
  input IssueFilter { createdAt: DateComparator, updatedAt: DateComparator, parent: IssueFilter, and: [IssueFilter!] }
  input IssueInput { title: String!, priority: Priority = LOW }
  enum Priority { LOW, HIGH }
  type Money { amount: Float!, currency: String! }
  type User { id: ID!, name: String!, email: String!, apiToken: String, drafts(${PAGE}): CommentConnection! }
  type Comment { id: ID!, body: String! }
  type CommentConnection { nodes: [Comment!]!, pageInfo: PageInfo! }
  type Issue {
    id: ID!, title: String!, priority: Priority!, labels: [String!]!, updatedAt: DateTime!, bounty: Money
    boardOrder: Float @deprecated(reason: "Gone"), excerpt(length: Int!): String
    assignee: User, parent: Issue, watchers: [User!]!, comments(${PAGE}): CommentConnection!
  }
  type IssueConnection { nodes: [Issue!]!, pageInfo: PageInfo! }
  type IssuePayload { success: Boolean!, issue: Issue }
  type Query {
    issueSearch(term: String, ${PAGE}): IssueConnection!
    "All issues."
    issues(filter: IssueFilter, includeArchived: Boolean, ${PAGE}): IssueConnection!
    issue(id: String!): Issue!
    users(limit: Int!, offset: Int!): [User!]!
    newest(limit: Int = 5): [Comment!]!
    viewer: User!
    version: String!
  }
  type Mutation { issueCreate(input: IssueInput!): IssuePayload!, issueDelete(id: String!): IssuePayload!, sync: Boolean }
`;

/** In the manner of a code host: all hangs from `viewer` and `node`, with edges, interfaces and unions. */
export const FORGE = `
  scalar DateTime
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  interface Node { id: ID! }
  interface Actor { login: String! }
  type Bot implements Actor { login: String! }
  type User implements Node & Actor { id: ID!, login: String!, repositories(${PAGE}): RepositoryConnection! }
  type Repository implements Node { id: ID!, name: String!, owner: Actor!, issues(filterBy: Filters, ${PAGE}): IssueConnection! }
  input Filters { since: DateTime, label: String }
  enum IssueState { OPEN, CLOSED }
  type Issue implements Node { id: ID!, title: String!, state: IssueState!, updatedAt: DateTime!, timeline(${PAGE}): EventConnection! }
  type Closed implements Node { id: ID!, state: IssueState, actor: Actor }
  type Reviewed implements Node { id: ID!, state: String!, stars: Int! }
  union Event = Closed | Reviewed
  type RepositoryEdge { cursor: String!, node: Repository }
  type RepositoryConnection { edges: [RepositoryEdge], pageInfo: PageInfo!, totalCount: Int! }
  type IssueConnection { nodes: [Issue], pageInfo: PageInfo!, totalCount: Int! }
  type EventConnection { nodes: [Event], pageInfo: PageInfo! }
  type Query { viewer: User!, node(id: ID!): Node, repository(owner: String!, name: String!): Repository, relay: Query! }
`;
